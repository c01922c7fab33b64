#include "cli/page/probes.h"

#include "cli/locks/lock_report.h"
#include "cli/usage/usage_report.h"
#include "probes/usage/chart.h"

enum { MAX_LOCK_SITES = 30, MAX_SERIES = 6, MAX_SNAPSHOTS = 150 };

json_t *page_locks(page *target, const tenure_process *process) {
    view *source = target->subject->source;
    wait_findings found;
    if (!find_waits(source->reader, process, &source->options->chosen, &source->wrappers, &found)) {
        return json_null();
    }
    wait_findings listed = found;
    listed.sites.count = page_limit(target, found.sites.count, MAX_LOCK_SITES);
    json_t *object = locks_json(&(lock_report){.source = source, .processes = {&listed, 1}});
    json_t *long_waits = json_object_get(object, "long_waits");
    for (size_t i = 0; i < json_array_size(long_waits); i++) {
        json_object_del(json_array_get(long_waits, i), "stack");
    }
    show_texts(object);
    for (size_t i = 0; i < listed.sites.count; i++) {
        json_object_set_new(json_array_get(json_object_get(object, "sites"), i), "stack",
                            page_stack(target, process, listed.sites.items[i].position));
    }
    SET("site_count", whole((double)found.sites.count));
    SET("waits", whole((double)(found.waits + found.counts.dropped_waits)));
    SET("wait_s", json_real(found.wait_s + found.counts.dropped_wait_s));
    wait_findings_free(&found);
    return object;
}

static json_t *snapshot_json(const tenure_usage_snapshot *snapshot) {
    json_t *object = json_object();
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        SET(metric_names[metric], metric_json(metric, snapshot->values[metric]));
    }
    return json_pack("{s:f, s:o, s:o}", "time_s", snapshot->time_s, "title",
                     shown_text(snapshot->title), "values", object);
}

static json_t *series_json(const page *target, const usage_series *series) {
    size_t count = series->snapshots.count;
    size_t shown = page_limit(target, count, MAX_SNAPSHOTS);
    json_t *snapshots = json_array();
    for (size_t i = 0; i < shown; i++) {
        size_t place = shown > 1 ? i * (count - 1) / (shown - 1) : 0;
        json_array_append_new(snapshots, snapshot_json(series->snapshots.items[place]));
    }
    return json_pack("{s:o, s:o, s:o}", "profiler",
                     shown_text(series->profiler ? series->profiler : ""), "snapshots", snapshots,
                     "snapshot_count", whole((double)count));
}

json_t *page_usage(const page *target, const tenure_process *process) {
    usage_findings found = find_usage(process, &target->subject->source->options->chosen);
    json_t *listed = json_array();
    for (size_t i = 0; i < page_limit(target, found.series.count, MAX_SERIES); i++) {
        json_array_append_new(listed, series_json(target, &found.series.items[i]));
    }
    json_t *object = json_pack("{s:o}", "series", listed);
    SET("series_count", whole((double)found.series.count));
    usage_findings_free(&found);
    return object;
}
