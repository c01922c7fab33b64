#include "cli/page/probes.h"

#include "base/usage_chart.h"
#include "cli/probes/lock_report.h"

enum { MOST_LOCK_SITES = 30, MOST_SERIES = 6, MOST_SNAPSHOTS = 150 };

json_t *page_locks(page *target, const tenure_process *process) {
    view *source = target->subject->source;
    wait_findings found;
    if (!find_waits(source->reader, process, &source->options->chosen, &source->wrappers, &found)) {
        return json_null();
    }
    wait_findings listed = found;
    listed.sites.count = page_limit(target, found.sites.count, MOST_LOCK_SITES);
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

/* The checkpoints' own snapshots, or one profiler's. */
typedef struct usage_series {
    const char *profiler; /* empty for the first kind */
    LIST(const tenure_usage_snapshot *) snapshots;
} usage_series;

typedef LIST(usage_series) series_list;

static void add_snapshot(series_list *all, const tenure_usage_snapshot *snapshot) {
    const char *profiler = snapshot->profiler ? snapshot->profiler : "";
    size_t place = 0;
    while (place < all->count && strcmp(all->items[place].profiler, profiler) != 0) {
        place++;
    }
    if (place == all->count) {
        APPEND(*all) = (usage_series){.profiler = profiler};
    }
    APPEND(all->items[place].snapshots) = snapshot;
}

static json_t *snapshot_json(const tenure_usage_snapshot *snapshot) {
    json_t *object = json_object();
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double value = snapshot->values[metric];
        SET(metric_names[metric],
            metric >= TENURE_METRIC_RESIDENT ? whole_or_null(value) : real_or_null(value));
    }
    return json_pack("{s:f, s:o, s:o}", "time_s", snapshot->time_s, "title",
                     shown_text(snapshot->title), "values", object);
}

static json_t *series_json(const page *target, const usage_series *series) {
    size_t count = series->snapshots.count;
    size_t shown = page_limit(target, count, MOST_SNAPSHOTS);
    json_t *snapshots = json_array();
    for (size_t i = 0; i < shown; i++) {
        size_t place = shown > 1 ? i * (count - 1) / (shown - 1) : 0;
        json_array_append_new(snapshots, snapshot_json(series->snapshots.items[place]));
    }
    return json_pack("{s:o, s:o, s:o}", "profiler", shown_text(series->profiler), "snapshots",
                     snapshots, "snapshot_count", whole((double)count));
}

json_t *page_usage(const page *target, const tenure_process *process) {
    series_list all = {0};
    chunk_range range = select_chunks(&target->subject->source->options->chosen, process);
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        for (size_t j = 0; tenure_chunk_info_usage(info, j); j++) {
            add_snapshot(&all, tenure_chunk_info_usage(info, j));
        }
    }
    json_t *listed = json_array();
    for (size_t i = 0; i < all.count; i++) {
        if (i < page_limit(target, all.count, MOST_SERIES)) {
            json_array_append_new(listed, series_json(target, &all.items[i]));
        }
        free(all.items[i].snapshots.items);
    }
    free(all.items);
    return json_pack("{s:o, s:o}", "series", listed, "series_count", whole((double)all.count));
}
