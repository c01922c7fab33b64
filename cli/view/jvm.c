#include "cli/view/jvm.h"

#include "analysis/weights.h"
#include "cli/terminal/terminal.h"

weighed_processes weigh_jvms(const view *source, const selection *chosen, measure by) {
    weighed_processes processes = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        process_weights weights;
        if (!process->is_tenure && weigh_jvm(source->reader, process, chosen, by, &weights)) {
            APPEND(processes) = weights;
        }
    }
    return processes;
}

phrase share_phrase(const weighed_processes *processes, measure by, double amount) {
    return by == BY_LIVE && are_jvms(processes) ? count_phrase(amount) : amount_phrase(by, amount);
}

void put_process_name(const tenure_process *process, FILE *out) {
    set_style(out, STYLE_BOLD);
    put_text(out, process->command);
    set_style(out, STYLE_PLAIN);
    if (process->is_tenure || process->pid) {
        fprintf(out, " (%spid %d)", process->is_tenure ? "" : "a JVM, ", process->pid);
    } else {
        fputs(" (a JVM)", out);
    }
}

const char *jvm_caveat(measure by) {
    static const char *const caveats[MEASURES] = {
        [BY_LIVE] = "A JVM's samples have no weights: these are counts, with no estimate of bytes "
                    "and no verdict.",
        [BY_ALLOCATED] = "These are the JVM's own estimates. A thread's first sample may include "
                         "earlier allocations.",
        [BY_WAIT] = "A JVM records only the waits for monitors that are longer than its threshold.",
    };
    return caveats[by];
}

char *jvm_lack(const tenure_process *process, measure by) {
    static const char *const events[MEASURES] = {"old-object samples", "allocation samples",
                                                 "waits for monitors"};
    static const char *const needs[MEASURES] = {",path-to-gc-roots=true", " on JDK 16 or later",
                                                ""};
    return format_string("%s is a JVM's recording with no %s; to record them, run java with "
                         "-XX:StartFlightRecording=filename=app.jfr,settings=profile%s",
                         tenure_process_chunk(process, 0)->path, events[by], needs[by]);
}

char *jvm_left_out(const tenure_process *process) {
    return format_string("%s is a JVM's recording, not tenure's, and is left out: 'tenure report', "
                         "'print' and 'top' (also --by allocated or wait) read it on its own",
                         tenure_process_chunk(process, 0)->path);
}
