#include "cli/locks/lock_report.h"

static int compare_processes(const void *a, const void *b) {
    return ORDER(((const wait_findings *)b)->wait_s, ((const wait_findings *)a)->wait_s);
}

lock_report lock_report_open(view *source) {
    lock_report subject = {.source = source};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        wait_findings findings;
        if (find_waits(source->reader, process, &source->options->chosen, &source->wrappers,
                       &findings)) {
            APPEND(subject.processes) = findings;
        }
    }
    SORT(subject.processes, compare_processes);
    subject.warnings = warnings_of(source, NULL);
    for (size_t i = 0; i < subject.processes.count; i++) {
        const wait_findings *findings = &subject.processes.items[i];
        for (size_t j = 0; j < findings->sites.count; j++) {
            const wait_site *each = &findings->sites.items[j];
            if (each->wait_s >= subject.processes.items[0].wait_s / 20) {
                warn_of_missing_line(&subject.warnings, source, each->position);
            }
        }
    }
    return subject;
}

void lock_report_close(lock_report *subject) {
    for (size_t i = 0; i < subject->processes.count; i++) {
        wait_findings_free(&subject->processes.items[i]);
    }
    free(subject->processes.items);
    string_list_free(&subject->warnings);
}
