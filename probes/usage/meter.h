/* Reads time and memory, and works out the change since the reading before. One thread at a time
 * may use a meter. */
#pragma once

#include "platform/process.h"
#include "probes/usage/chart.h"

typedef struct usage_meter {
    uint64_t metrics;
    bool is_for_thread;
    int64_t start_ns;
    int owner; /* the process or thread whose times the reading before has */
    double before[METRIC_COUNT];
} usage_meter;

/* The first snapshot's changes count from now. */
void usage_meter_start(usage_meter *meter, uint64_t metrics, bool is_for_thread);

/* Sets the time, the values and the changes. `memory` is a fresh reading, or NULL for it to take
 * one. */
void usage_meter_read(usage_meter *meter, const process_memory *memory, tenure_usage *usage);
