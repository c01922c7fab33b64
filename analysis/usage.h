/* A process's snapshots of time and memory, by who took them. */
#pragma once

#include "analysis/selection.h"
#include "base/offline/memory.h"

typedef struct usage_series {
    const char *profiler;                          /* NULL for the checkpoints' own */
    LIST(const tenure_usage_snapshot *) snapshots; /* at least one, in order of time */
} usage_series;

typedef struct usage_findings {
    const tenure_process *process;
    LIST(usage_series) series; /* the checkpoints' own, and then the profilers' by name */
    uint64_t dropped_snapshots, most_resident_bytes; /* in the whole run */
} usage_findings;

usage_findings find_usage(const tenure_process *process, const selection *chosen);
void usage_findings_free(usage_findings *findings);

/* Since the snapshot before. NaN if there is none, or if that has another thread's times. */
double usage_change(const usage_series *series, size_t place, int metric);
