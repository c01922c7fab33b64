#include <string.h>

#include "probes/usage/profiler.h"

static void write_usage(chunk_writer *writer, usage_record record, const tenure_usage *usage) {
    record.title = usage->title;
    record.file = usage->file;
    record.line = (uint64_t)usage->line;
    memcpy(record.values, usage->values, sizeof record.values);
    chunk_write_event(writer, EVENT_USAGE, &record);
}

void write_own_usage(usage_meter *meter, const process_memory *memory, chunk_writer *writer,
                     uint64_t time) {
    tenure_usage usage = {.title = "checkpoint"};
    usage_meter_read(meter, memory, &usage);
    write_usage(writer, (usage_record){.time = time}, &usage);
}

void write_logged_usage(const usage_log *log, int64_t recording_start_ns, chunk_writer *writer) {
    for (size_t i = 0; i < usage_log_count(log); i++) {
        const kept_usage *kept = usage_log_at(log, i);
        tenure_usage usage = usage_with_texts(kept);
        int64_t time_ns = kept->taken_ns - recording_start_ns;
        write_usage(writer,
                    (usage_record){.time = time_ns > 0 ? (uint64_t)time_ns : 0,
                                   .profiler = kept->profiler,
                                   .thread_id = (uint64_t)kept->thread_id},
                    &usage);
    }
}
