#include "cli/view/jvm.h"

#include "decoder/chunk_summary.h"

const tenure_process *first_jvm(const tenure_reader *reader) {
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)) && process->is_tenure; i++) {
    }
    return process;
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

char *jvm_unread(const tenure_process *process) {
    bool has_mallocs = false;
    bool has_live_objects = false;
    for (size_t i = 0; i < process->chunk_count; i++) {
        const found_chunk *chunk = (const found_chunk *)tenure_process_chunk(process, i);
        has_mallocs |= chunk->has_mallocs;
        has_live_objects |= chunk->has_live_objects;
    }
    return !has_mallocs && !has_live_objects
               ? NULL
               : format_string("%s has async-profiler's %s events, which tenure does not read: "
                               "async-profiler's own jfrconv does, and 'tenure print' lists them",
                               tenure_process_chunk(process, 0)->path,
                               !has_live_objects ? "Malloc"
                               : has_mallocs     ? "Malloc and LiveObject"
                                                 : "LiveObject");
}

char *jvm_lack(const tenure_process *process, measure by) {
    char *unread = by == BY_WAIT ? NULL : jvm_unread(process);
    if (unread) {
        return unread;
    }
    static const char *const events[MEASURES] = {"old-object samples", "allocation samples",
                                                 "waits for monitors"};
    static const char *const needs[MEASURES] = {
        ", and while it runs, 'jcmd PID JFR.dump filename=now.jfr path-to-gc-roots=true' (JDK 25 "
        "may leave them out at its exit)",
        " on JDK 16 or later", ""};
    return format_string("%s is a JVM's recording with no %s; to record them, run java with "
                         "-XX:StartFlightRecording=filename=app.jfr,settings=profile%s",
                         tenure_process_chunk(process, 0)->path, events[by], needs[by]);
}

char *jvm_left_out(const tenure_process *process) {
    return format_string("%s is a JVM's recording, not tenure's, and is left out: 'tenure report', "
                         "'print' and 'top' (also --by allocated or wait) read it on its own",
                         tenure_process_chunk(process, 0)->path);
}
