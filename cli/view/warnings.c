#include "cli/view/warnings.h"

#include "cli/terminal/terminal.h"
#include "cli/view/jvm.h"

void add_warning(warning_list *warnings, char *text) {
    for (size_t i = 0; i < warnings->count; i++) {
        if (strcmp(warnings->items[i], text) == 0) {
            free(text);
            return;
        }
    }
    APPEND(*warnings) = text;
}

void warn_of_count(warning_list *warnings, const tenure_process *process, uint64_t count,
                   const char *what) {
    if (count > 0) {
        add_warning(warnings, format_string("%s (pid %d): %s %s", process->command, process->pid,
                                            count_phrase((double)count).text, what));
    }
}

void warn_of_dropped_samples(warning_list *warnings, const tenure_chunk_info *info) {
    warn_of_count(warnings, info->process, info->dropped_samples,
                  "samples were dropped, so its figures may be too low");
}

static void warn_of_weights(warning_list *warnings, const process_weights *weights) {
    const tenure_process *process = weights->chunk->process;
    warn_of_dropped_samples(warnings, weights->chunk);
    if (weights->unassigned > weights->total / 100) {
        APPEND(*warnings) = format_string("%s (pid %d): the threads of some stacks are not known, "
                                          "so this one's part may be too low",
                                          process->command, process->pid);
    }
}

warning_list warnings_of(const view *source, const weighed_processes *processes) {
    warning_list warnings = {0};
    for (size_t i = 0; tenure_reader_problem(source->reader, i); i++) {
        APPEND(warnings) = copy_string(tenure_reader_problem(source->reader, i));
    }
    for (size_t i = 0; processes && i < processes->count; i++) {
        warn_of_weights(&warnings, &processes->items[i]);
    }
    if (processes && !are_jvms(processes) && first_jvm(source->reader)) {
        APPEND(warnings) = jvm_left_out(first_jvm(source->reader));
    }
    return warnings;
}

void put_warnings(const warning_list *warnings, FILE *out) {
    for (size_t i = 0; i < warnings->count; i++) {
        fputs("warning: ", out);
        put_text(out, warnings->items[i]);
        fputc('\n', out);
    }
}
