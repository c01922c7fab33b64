#include "cli/usage/usage_report.h"

usage_report usage_report_open(view *source, uint64_t metrics) {
    usage_report subject = {
        .source = source, .metrics = metrics, .warnings = warnings_of(source, NULL)};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        usage_findings findings = find_usage(process, &source->options->chosen);
        if (findings.series.count > 0) {
            APPEND(subject.processes) = findings;
        }
    }
    return subject;
}

void usage_report_close(usage_report *subject) {
    for (size_t i = 0; i < subject->processes.count; i++) {
        usage_findings_free(&subject->processes.items[i]);
    }
    free(subject->processes.items);
    string_list_free(&subject->warnings);
}
