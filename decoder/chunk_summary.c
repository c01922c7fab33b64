#include "decoder/chunk_summary.h"

#include <math.h>
#include <stdio.h>

static tenure_end end_named(const char *name) {
    static const tenure_end ends[PROCESS_ENDS] = {[END_EXIT] = TENURE_END_EXITED,
                                                  [END_EXEC] = TENURE_END_EXEC,
                                                  [END_STOP] = TENURE_END_STOPPED};
    for (int end = 0; name && end < PROCESS_ENDS; end++) {
        if (strcmp(name, process_end_names[end]) == 0) {
            return ends[end];
        }
    }
    return TENURE_END_NONE;
}

static bool is_amount(double value) {
    return isfinite(value) && value >= 0;
}

static void take_snapshot(tenure_chunk_info *info, const snapshot_record *snapshot) {
    info->time_s = (double)snapshot->time / 1e9;
    info->end = end_named(snapshot->end);
    info->live_bytes = snapshot->live_bytes;
    info->live_samples = snapshot->live_samples;
    info->resident_bytes = snapshot->resident_bytes;
    info->mapped_bytes = snapshot->mapped_bytes;
    info->dropped_snapshots = snapshot->dropped_snapshots;
    info->untested_bytes = snapshot->untested_bytes;
    info->tested_until_s = (double)snapshot->tested_until / 1e9;
    info->interval = snapshot->interval;
    info->abridged_interval = snapshot->abridged_interval;
    info->focus_integral = snapshot->focus_integral;
    info->interval_integral = snapshot->interval_integral;
    info->dropped_samples = snapshot->dropped_samples;
    info->cut_stacks = snapshot->cut_stacks;
    info->dropped_stacks = snapshot->lost_stacks;
    info->failed_chunks = snapshot->failed_chunks;
    info->is_in_exit = snapshot->is_in_exit != 0;
    info->has_search = snapshot->has_search != 0;
}

static const char *keep(owned_memory *owner, const char *text) {
    return text ? own(owner, copy_string(text)) : NULL;
}

static double number_or_nan(uint64_t number) {
    return number >= UNKNOWN_NUMBER ? NAN : (double)number;
}

static double positive_or_nan(uint64_t number) {
    return number ? number_or_nan(number) : NAN;
}

static const tenure_residence *read_residence(owned_memory *owner, raw_chunk *chunk,
                                              raw_event event) {
    residence_record record = {0};
    raw_chunk_read_record(chunk, &event.fields, event.type, &record);
    tenure_residence *residence = own(owner, NEW(tenure_residence));
    *residence = (tenure_residence){
        number_or_nan(record.live_bytes),      number_or_nan(record.allocator_bytes),
        number_or_nan(record.inherited_bytes), number_or_nan(record.mapping_bytes),
        number_or_nan(record.stack_bytes),     number_or_nan(record.file_bytes),
        number_or_nan(record.threads),         number_or_nan(record.group_limit),
        number_or_nan(record.group_used),      positive_or_nan(record.older_bytes),
        positive_or_nan(record.malloc_bytes)};
    return residence;
}

static const tenure_lock_counts *read_locks(owned_memory *owner, raw_chunk *chunk,
                                            raw_event event) {
    locks_record record = {0};
    raw_chunk_read_record(chunk, &event.fields, event.type, &record);
    tenure_lock_counts *counts = own(owner, NEW(tenure_lock_counts));
    *counts = (tenure_lock_counts){record.dropped_waits, (double)record.dropped_wait / 1e9,
                                   record.long_waits, record.dropped_long_waits};
    return counts;
}

_Static_assert(sizeof(tenure_usage_snapshot){0}.values == TENURE_METRIC_ROOM * sizeof(double),
               "the two headers have room for the same metrics");

static tenure_usage_snapshot read_usage(owned_memory *owner, raw_chunk *chunk, raw_event event) {
    usage_record record = {.title = ""};
    for (int metric = 0; metric < TENURE_METRIC_ROOM; metric++) {
        record.values[metric] = NAN;
    }
    raw_chunk_read_record(chunk, &event.fields, event.type, &record);
    tenure_usage_snapshot usage = {.profiler = keep(owner, record.profiler),
                                   .title = keep(owner, record.title ? record.title : ""),
                                   .file = keep(owner, record.file),
                                   .line = (int)record.line,
                                   .thread_id = (int)record.thread_id,
                                   .time_s = (double)record.time / 1e9};
    for (int metric = 0; metric < TENURE_METRIC_ROOM; metric++) {
        usage.values[metric] = is_amount(record.values[metric]) ? record.values[metric] : NAN;
    }
    return usage;
}

const char *summarize_chunk(owned_memory *owner, raw_chunk *chunk, found_chunk *found) {
    process_record process = {0};
    snapshot_record snapshot = {0};
    LIST(tenure_usage_snapshot) usage = {0};
    cursor events = raw_chunk_events(chunk);
    for (raw_event event; raw_chunk_next_event(chunk, &events, &event);) {
        type_id type = event.type ? event.type->known_as : 0;
        if (type == EVENT_PROCESS) {
            raw_chunk_read_record(chunk, &event.fields, event.type, &process);
        } else if (type == EVENT_SNAPSHOT) {
            raw_chunk_read_record(chunk, &event.fields, event.type, &snapshot);
        } else if (type == EVENT_HEAP_TOTAL) {
            heap_total_record heap = {0};
            raw_chunk_read_record(chunk, &event.fields, event.type, &heap);
            found->allocated_bytes += heap.is_mapped ? 0 : (double)heap.allocated_bytes;
        } else if (type == EVENT_RESIDENCE) {
            found->info.residence = read_residence(owner, chunk, event);
        } else if (type == EVENT_LOCKS) {
            found->info.locks = read_locks(owner, chunk, event);
        } else if (type == EVENT_USAGE) {
            APPEND(usage) = read_usage(owner, chunk, event);
        }
    }
    found->snapshots = own(owner, usage.items);
    found->snapshot_count = usage.count;
    if (process.format_version > FORMAT_VERSION) {
        return "was written by a newer tenure: upgrade this one to read it";
    }
    if (events.failed || !process.command || !process.boot_id || !snapshot.end ||
        !is_amount(snapshot.interval) || !is_amount(snapshot.interval_integral) ||
        !is_amount(snapshot.abridged_interval) || !is_amount(snapshot.focus_integral)) {
        return "is damaged: its events make no sense";
    }
    take_snapshot(&found->info, &snapshot);
    found->info.perf_map_problem = keep(owner, snapshot.perf_map_problem);
    found->owner.start_unix_ns =
        (int64_t)((uint64_t)chunk->start_unix_ns - (uint64_t)chunk->start_ticks);
    found->earlier_chunks = snapshot.earlier_chunks;
    found->run_id = process.run_id;
    found->owner.pid = process.pid;
    found->owner.start_ticks = process.start_ticks;
    snprintf(found->owner.boot_id, sizeof found->owner.boot_id, "%s", process.boot_id);
    found->process = (tenure_process){.is_tenure = true,
                                      .pid = (int)process.pid,
                                      .command = keep(owner, process.command),

                                      .can_unwind = process.can_unwind != 0};
    return NULL;
}

const tenure_usage_snapshot *tenure_chunk_info_usage(const tenure_chunk_info *info, size_t index) {
    const found_chunk *found = (const found_chunk *)info;
    return index < found->snapshot_count ? &found->snapshots[index] : NULL;
}
