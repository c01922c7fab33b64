/* `usage --json`. */
#include "cli/usage/usage_report.h"
#include "probes/usage/chart.h"

json_t *metric_json(int metric, double value) {
    return metric >= TENURE_METRIC_RESIDENT ? whole_or_null(value) : real_or_null(value);
}

static void set_metric(json_t *object, int metric, double value) {
    static const char *const fields[METRIC_COUNT] = {
        "wall_s",         "user_s",        "system_s",   "utilization_percent", "cores",
        "resident_bytes", "virtual_bytes", "peak_bytes", "data_bytes",          "shared_bytes"};
    SET(fields[metric], metric_json(metric, value));
}

static json_t *snapshot_json(const usage_report *subject, const tenure_process *process,
                             const usage_series *series, size_t place) {
    const tenure_usage_snapshot *each = series->snapshots.items[place];
    json_t *object =
        json_pack("{s:s, s:f, s:i, s:s?, s:s?}", "title", each->title, "time_s", each->time_s,
                  "pid", process->pid, "profiler", each->profiler, "file", each->file);
    SET("line", whole_if(each->file, each->line));
    SET("thread_id", whole_if(each->thread_id, each->thread_id));
    json_t *changes = json_object();
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (!subject->metrics || (subject->metrics & TENURE_METRIC_BIT(metric))) {
            set_metric(object, metric, each->values[metric]);
            set_metric(changes, metric, usage_change(series, place, metric));
        }
    }
    SET("changes", changes);
    return object;
}

json_t *usage_json(const usage_report *subject) {
    json_t *listed = json_array();
    uint64_t dropped = 0;
    for (size_t i = 0; i < subject->processes.count; i++) {
        const usage_findings *findings = &subject->processes.items[i];
        for (size_t j = 0; j < findings->series.count; j++) {
            const usage_series *series = &findings->series.items[j];
            for (size_t place = 0; place < series->snapshots.count; place++) {
                json_array_append_new(listed,
                                      snapshot_json(subject, findings->process, series, place));
            }
        }
        dropped += findings->dropped_snapshots;
    }
    json_t *object = new_document(&subject->warnings);
    SET("dropped", whole((double)dropped));
    SET("snapshots", listed);
    return object;
}
