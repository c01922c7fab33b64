#include "cli/report/report.h"

#include "analysis/weights.h"
#include "cli/terminal/terminal.h"

void report_open(report *result, view *source, const report_options *options) {
    show_progress("Judging the sites");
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
        }
    }
    add_warnings(result);
    show_progress(NULL);
}

void report_close(report *subject) {
    for (size_t i = 0; i < subject->processes.count; i++) {
        findings_free(&subject->processes.items[i]);
    }
    free(subject->processes.items);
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
