#include "analysis/usage.h"

#include <math.h>
#include <tenure_probes.h>

typedef LIST(const tenure_usage_snapshot *) snapshot_list;

static int compare_profilers(const tenure_usage_snapshot *a, const tenure_usage_snapshot *b) {
    return strcmp(a->profiler ? a->profiler : "", b->profiler ? b->profiler : "");
}

static int compare_snapshots(const void *first, const void *second) {
    const tenure_usage_snapshot *a = *(const tenure_usage_snapshot *const *)first;
    const tenure_usage_snapshot *b = *(const tenure_usage_snapshot *const *)second;
    int order = compare_profilers(a, b);
    return order ? order : ORDER(a->time_s, b->time_s);
}

static snapshot_list selected_snapshots(const tenure_process *process, const selection *chosen) {
    snapshot_list snapshots = {0};
    chunk_range range = select_chunks(chosen, process);
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        for (size_t j = 0; tenure_chunk_info_usage(info, j); j++) {
            APPEND(snapshots) = tenure_chunk_info_usage(info, j);
        }
    }
    return snapshots;
}

static uint64_t most_resident(const tenure_process *process) {
    uint64_t most = 0;
    for (size_t i = 0; i < process->chunk_count; i++) {
        uint64_t resident = tenure_process_chunk(process, i)->resident_bytes;
        most = resident > most ? resident : most;
    }
    return most;
}

usage_findings find_usage(const tenure_process *process, const selection *chosen) {
    usage_findings findings = {.process = process,
                               .dropped_snapshots = last_chunk(process)->dropped_snapshots,
                               .most_resident_bytes = most_resident(process)};
    snapshot_list all = selected_snapshots(process, chosen);
    SORT(all, compare_snapshots);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        usage_series series = {.profiler = all.items[first]->profiler};
        for (; end < all.count && compare_profilers(all.items[first], all.items[end]) == 0; end++) {
            APPEND(series.snapshots) = all.items[end];
        }
        APPEND(findings.series) = series;
    }
    free(all.items);
    return findings;
}

void usage_findings_free(usage_findings *findings) {
    for (size_t i = 0; i < findings->series.count; i++) {
        free(findings->series.items[i].snapshots.items);
    }
    free(findings->series.items);
}

double usage_change(const usage_series *series, size_t place, int metric) {
    const tenure_usage_snapshot *before = place > 0 ? series->snapshots.items[place - 1] : NULL;
    const tenure_usage_snapshot *after = series->snapshots.items[place];
    bool is_of_thread = metric >= TENURE_METRIC_USER && metric <= TENURE_METRIC_CORES;
    return before && (before->thread_id == after->thread_id || !is_of_thread)
               ? after->values[metric] - before->values[metric]
               : NAN;
}
