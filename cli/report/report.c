#include "cli/report/report.h"

#include <errno.h>
#include <math.h>
#include <sys/wait.h>

#include "cli/report/warnings.h"
#include "cli/terminal/terminal.h"
#include "cli/view/write_obstacle.h"
#include "decoder/reader.h"
#include "format/layout.h"

static int compare_findings(const void *first, const void *second) {
    const process_findings *a = *(const process_findings *const *)first;
    const process_findings *b = *(const process_findings *const *)second;
    int order = ORDER(process_growth(b), process_growth(a));
    order =
        order ? order : (b->conclusion == CONCLUSION_RISEN) - (a->conclusion == CONCLUSION_RISEN);
    order = order ? order : b->older.was_attached - a->older.was_attached;
    order = order ? order : a->process->is_tenure - b->process->is_tenure; /* a JVM has no size */
    return order ? order : ORDER(recorded_bytes(b->peak), recorded_bytes(a->peak));
}

/* A full disk explains nothing if each process's last chunk is there. */
static char *obstacle_to(const report *subject) {
    bool is_cut = false;
    for (size_t i = 0; i < subject->processes.count; i++) {
        const tenure_process *process = subject->processes.items[i].process;
        is_cut |= process->is_tenure && process->end == TENURE_END_CUT &&
                  !(process->pid == subject->options->observed.pid &&
                    WIFSIGNALED(subject->options->observed.wait_status));
    }
    return (is_cut ? write_obstacle : why_locked_out)(subject->source->path);
}

static deletions deletions_in(const view *source, deletions reviewed) {
    deletions all = reader_deletions(source->reader);
    all.unjudged = all.unjudged > reviewed.unjudged ? all.unjudged - reviewed.unjudged : 0;
    all.losing = all.losing > reviewed.losing ? all.losing - reviewed.losing : 0;
    return all;
}

void report_open(report *result, view *source, const report_options *options) {
    show_progress(source->options->hides_progress ? NULL : "Judging the sites");
    *result = (report){.source = source, .options = options};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        process_findings findings;
        selection chosen = source->options->chosen;
        if ((process->is_tenure || select_latest_dump(process, &chosen)) &&
            process->start_unix_ns >= options->started_after_unix_ns &&
            find_sites(source->reader, process, &chosen, &source->wrappers, &options->suppressed,
                       &findings)) {
            APPEND(result->processes) = findings;
            result->highest_peak = fmax(result->highest_peak, recorded_bytes(findings.peak));
        }
    }
    for (size_t i = 0; i < result->processes.count; i++) {
        APPEND(result->ranked) = &result->processes.items[i];
    }
    SORT(result->ranked, compare_findings);
    result->obstacle = obstacle_to(result);
    result->escaped = find_escapes(source->reader, options->started_after_unix_ns);
    result->deleted = deletions_in(source, options->reviewed);
    result->warnings = warnings_of_recording(result);
    for (size_t i = 0; i < result->processes.count; i++) {
        warn_of_process(&result->warnings, source, &result->processes.items[i]);
        warn_of_symbols(&result->warnings, result, &result->processes.items[i]);
    }
    show_progress(NULL);
}

void report_close(report *subject) {
    for (size_t i = 0; i < subject->processes.count; i++) {
        findings_free(&subject->processes.items[i]);
    }
    free(subject->processes.items);
    free(subject->ranked.items);
    free(subject->obstacle);
    free(subject->escaped.items);
    string_list_free(&subject->warnings);
}

bool report_has_content(const report *subject) {
    const selection *chosen = &subject->source->options->chosen;
    bool has_some = subject->processes.count > 0 && !filters_samples(chosen);
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *findings = &subject->processes.items[i];
        for (size_t j = 0; j < findings->sites.count; j++) {
            has_some |= (chosen->least_age_s == 0 && findings->process->is_tenure) ||
                        site_size(&findings->sites.items[j])->objects > 0;
        }
    }
    return has_some;
}

bool is_recorded_here(int pid) {
    char folder[OS_PATH_MAX];
    return find_mapped_ledger(make_phrase("/proc/%d/maps", pid).text, folder) == -EACCES ||
           folder[0];
}
