#include "probes/usage/meter.h"

#include <math.h>
#include <string.h>

#include "platform/os.h"

#define MEMORY_METRICS (ALL_METRICS & ~(TENURE_METRIC_BIT(TENURE_METRIC_RESIDENT) - 1))

/* None of these is 0 in a living process, unless /proc lacks its line. */
static double known(uint64_t bytes) {
    return bytes ? (double)bytes : NAN;
}

static void read_memory(const process_memory *memory, double now[METRIC_COUNT]) {
    now[TENURE_METRIC_RESIDENT] = known(memory->resident_bytes);
    now[TENURE_METRIC_VIRTUAL] = known(memory->virtual_bytes);
    now[TENURE_METRIC_PEAK] = known(memory->peak_bytes);
    now[TENURE_METRIC_DATA] = known(memory->data_bytes);
    now[TENURE_METRIC_SHARED] = known(memory->file_bytes + memory->shared_bytes);
}

static void read_times(usage_meter *meter, double now[METRIC_COUNT]) {
    double *before = meter->before;
    int owner = meter->is_for_thread ? os_thread_id() : os_process_id();
    if (owner != meter->owner) {
        before[TENURE_METRIC_USER] = before[TENURE_METRIC_SYSTEM] = NAN;
        meter->owner = owner;
    }
    cpu_times used = os_cpu_times(meter->is_for_thread);
    unsigned cores = meter->is_for_thread ? 1 : os_usable_cores();
    now[TENURE_METRIC_WALL] = (double)(os_monotonic_ns() - meter->start_ns) / NS_PER_S;
    now[TENURE_METRIC_USER] = used.user_s;
    now[TENURE_METRIC_SYSTEM] = used.system_s;
    double busy_s =
        used.user_s - before[TENURE_METRIC_USER] + used.system_s - before[TENURE_METRIC_SYSTEM];
    double passed_s = now[TENURE_METRIC_WALL] - before[TENURE_METRIC_WALL];
    /* The kernel counts other threads' time in ticks, which can overshoot a short stretch. */
    double busy_cores = cores && busy_s > cores * passed_s ? cores : busy_s / passed_s;
    now[TENURE_METRIC_CORES] = passed_s > 0 ? busy_cores : NAN;
    now[TENURE_METRIC_UTILIZATION] = cores ? 100 * now[TENURE_METRIC_CORES] / cores : NAN;
}

void usage_meter_read(usage_meter *meter, const process_memory *memory, tenure_usage *usage) {
    double now[METRIC_COUNT];
    process_memory fresh =
        !memory && (meter->metrics & MEMORY_METRICS) ? process_own_memory() : (process_memory){0};
    read_memory(memory ? memory : &fresh, now);
    read_times(meter, now);
    usage->time_s = now[TENURE_METRIC_WALL];
    for (int metric = 0; metric < TENURE_METRIC_ROOM; metric++) {
        bool is_chosen = metric < METRIC_COUNT && (meter->metrics & TENURE_METRIC_BIT(metric));
        usage->values[metric] = is_chosen ? now[metric] : NAN;
        usage->changes[metric] = is_chosen ? now[metric] - meter->before[metric] : NAN;
    }
    memcpy(meter->before, now, sizeof now);
}

void usage_meter_start(usage_meter *meter, uint64_t metrics, bool is_for_thread) {
    *meter = (usage_meter){metrics, is_for_thread, .start_ns = os_monotonic_ns()};
    usage_meter_read(meter, NULL, &(tenure_usage){0});
}
