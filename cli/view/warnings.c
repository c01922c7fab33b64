#include "cli/view/warnings.h"

#include "base/offline/text.h"
#include "cli/terminal/terminal.h"
#include "cli/view/jvm.h"
#include "decoder/symbolizer.h"
#include "platform/text_file.h"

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
                   const char *noun, const char *what) {
    if (count > 0) {
        add_warning(warnings,
                    format_string("%s (pid %d): %s %s%s %s", process->command, process->pid,
                                  count_phrase((double)count).text, noun, plural(count), what));
    }
}

void warn_of_dropped_samples(warning_list *warnings, const tenure_chunk_info *info) {
    warn_of_count(warnings, info->process, info->dropped_samples, "sample",
                  info->dropped_samples == 1 ? "was dropped, so its figures may be too low"
                                             : "were dropped, so its figures may be too low");
}

void warn_of_missing_line(warning_list *warnings, const view *source, trace_position position) {
    const tenure_module *module = position_module(position);
    if (!module || module->is_source || position.location->path) {
        return;
    }
    for (size_t i = 0; i < warnings->count; i++) {
        const char *rest = after_prefix(warnings->items[i], module->path);
        if (rest && *rest == ' ') {
            return;
        }
    }
    char *cause = valid_utf8(
        why_no_line(source->symbolizer, tenure_trace_frame(position.trace, position.frame)));
    APPEND(*warnings) = format_string("%s %s", module->path, cause);
    free(cause);
}

/* Only for the modules that weigh, or every view would ask for libc's symbols. */
static void warn_of_missing_lines(warning_list *warnings, view *source,
                                  const process_weights *weights) {
    dictionary weight_by_module = {0};
    for (size_t i = 0; i < weights->traces.count; i++) {
        const weighted_trace *each = &weights->traces.items[i];
        trace_position site = find_site(&source->wrappers, each->trace);
        const void *module = position_module(site);
        if (module && !site.location->path) {
            double *sum = DICTIONARY_FIND(&weight_by_module, module);
            sum = sum ? sum : DICTIONARY_ADD(&weight_by_module, module, double);
            if ((*sum += estimate_bytes(&each->weight)) >= weights->total / 20) {
                warn_of_missing_line(warnings, source, site);
            }
        }
    }
    dictionary_free(&weight_by_module);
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

warning_list warnings_of(view *source, const weighed_processes *processes) {
    warning_list warnings = {0};
    for (size_t i = 0; tenure_reader_problem(source->reader, i); i++) {
        APPEND(warnings) = copy_string(tenure_reader_problem(source->reader, i));
    }
    for (size_t i = 0; processes && i < processes->count; i++) {
        warn_of_weights(&warnings, &processes->items[i]);
        warn_of_missing_lines(&warnings, source, &processes->items[i]);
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
