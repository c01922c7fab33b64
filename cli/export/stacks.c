#include "cli/export/stacks.h"

#include <math.h>

#include "cli/terminal/status.h"
#include "cli/view/nothing.h"

#define CUT_MARK SIZE_MAX

static void warn_of_peak(export_job *job, const weighed_processes *processes) {
    double peak = missed_peak(job->source, processes);
    if (peak > 0) {
        add_warning(
            &job->warnings,
            format_string("only %s is live at the end, after a peak of %s: --at peak exports that",
                          bytes_phrase(total_weight(processes)).text, bytes_phrase(peak).text));
    }
}

int export_weights(export_job *job, void (*write)(const export_job *, const weighed_processes *)) {
    measure by = job->source->options->by;
    weighed_processes processes = weigh_view(job->source, &job->source->options->chosen, by);
    int status = STATUS_OK;
    if (has_weights(job->source, &processes)) {
        job->warnings = warnings_of(job->source, &processes);
        warn_of_peak(job, &processes);
        write(job, &processes);
    } else {
        status = complain_of_nothing(job->source, by);
    }
    weighed_processes_free(&processes);
    return status;
}

exported_stack stack_to_export(const export_job *job, const tenure_trace *trace) {
    view *source = job->source;
    trace_position at = job->skips_wrappers ? find_site(&source->wrappers, trace)
                                            : trace_innermost(source->symbolizer, trace);
    exported_stack stack = {0};
    do {
        APPEND(stack) = at;
    } while (!trace->is_cut && at.location && (at = trace_caller(source->symbolizer, at)).location);
    if (trace->is_cut) {
        APPEND(stack) = (trace_position){trace, CUT_MARK, NULL};
    }
    return stack;
}

const char *exported_name(trace_position position) {
    return position.frame == CUT_MARK ? "[stack cut short]" : position_function(position);
}

double exported_amount(const weighted_trace *entry, measure by) {
    return estimate_bytes(&entry->weight) * (by == BY_WAIT ? 1e9 : 1);
}

int64_t round_with_carry(double amount, double *carry) {
    double rounded = fmax(0, round(amount + *carry));
    *carry += amount - rounded;
    return llround(rounded);
}
