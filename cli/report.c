#include "cli/report.h"

#include "cli/terminal.h"

void report_options_free(report_options *options) {
    naming_free(&options->naming);
    suppressions_free(&options->suppressed);
}

void report_open(report *result, const char *path, const report_options *options) {
    show_progress("Reading the recording");
    *result = (report){.path = path,
                       .options = options,
                       .reader = tenure_reader_open(path),
                       .symbolizer = tenure_symbolizer_open(options->naming.debug_folders.items)};
    wrapper_filter wrappers = {result->symbolizer, options->naming.skipped.items, NULL};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(result->reader, i)); i++) {
        process_findings findings;
        if (process->is_tenure && process->start_unix_ns >= options->started_after_unix_ns &&
            find_sites(result->reader, process, &wrappers, &options->suppressed, &findings)) {
            APPEND(result->processes) = findings;
        }
    }
    wrapper_filter_free(&wrappers);
    add_warnings(result);
    show_progress(NULL);
}

void report_close(report *subject) {
    for (size_t i = 0; i < subject->processes.count; i++) {
        findings_free(&subject->processes.items[i]);
    }
    for (size_t i = 0; i < subject->warnings.count; i++) {
        free(subject->warnings.items[i]);
    }
    free(subject->processes.items);
    free(subject->warnings.items);
    tenure_symbolizer_close(subject->symbolizer);
    tenure_reader_close(subject->reader);
}
