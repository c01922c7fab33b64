/* `report --json`. */
#include <math.h>

#include "base/phrases.h"
#include "cli/report/report.h"
#include "cli/view/json.h"

static json_t *threads_json(const thread_shares *shares) {
    json_t *threads = json_array();
    for (size_t i = 0; i < shares->count; i++) {
        const tenure_thread *thread = shares->items[i].thread;
        json_array_append_new(
            threads, json_pack("{s:s, s:b}", "name", thread->name, "exited", thread->has_exited));
    }
    return threads;
}

static json_t *root_json(const site_reach *reach) {
    if (!reach->root) {
        return json_null();
    }
    json_t *object = json_pack("{s:s}", "kind", reach->root->kind);
    SET("name", text_or_null(reach->root_name));
    SET("module", text_or_null(reach->root->module ? reach->root->module->name : NULL));
    SET("bytes", whole(reach->root_bytes));
    SET("description", text_or_null(reach->root->description));
    return object;
}

static json_t *chain_json(const chain *steps) {
    json_t *listed = json_array();
    for (size_t i = 0; i < steps->count; i++) {
        const chain_step *step = &steps->items[i];
        json_t *object = json_pack("{s:s?}", "name", step->name);
        SET("count", whole((double)step->count));
        SET("object_bytes", whole_if(step->size, (double)step->size));
        SET("field", text_or_null(step->field));
        SET("gap", json_boolean(step->is_gap));
        json_array_append_new(listed, object);
    }
    return listed;
}

static void add_reach(json_t *object, const site_reach *reach) {
    SET("reach", json_string(reach_name(reach->kind)));
    SET("root", root_json(reach));
    SET("chain", reach->root ? chain_json(&reach->steps) : json_null());
    SET("held_bytes", whole_if(reach->was_searched, reach->held_bytes));
    SET("lost_bytes", whole_if(reach->was_searched, reach->lost_bytes));
    SET("perhaps_lost_bytes", whole_if(reach->was_searched, reach->unsure_bytes));
    SET("garbage_bytes", whole_if(reach->was_searched, reach->garbage_bytes));
}

static json_t *search_json(heap_reach heap) {
    if (!heap.latest) {
        return json_null();
    }
    const tenure_heap_search *search = heap.used ? heap.used : heap.latest;
    json_t *object =
        json_pack("{s:f, s:f, s:f, s:s?}", "time_s", search->time_s, "pause_s", search->pause_s,
                  "duration_s", search->duration_s, "problem", search->problem);
    SET("held_objects", whole_if(heap.used, (double)search->held_objects));
    return object;
}

static json_t *site_json(const report *subject, const process_findings *findings,
                         const site *each) {
    bool was_judged = findings->could_be_judged;
    json_t *object = json_object();
    SET("site", json_string(site_name(each)));
    SET("heap", json_string(each->position.trace->heap));
    SET("type", each->position.trace->type ? json_string(each->position.trace->type) : json_null());
    SET("verdict", json_string(verdict_names[each->verdict.kind]));
    SET("live_bytes", whole(each->live.bytes));
    SET("live_bytes_low", whole(each->live.range.low));
    SET("live_bytes_high", whole(each->live.range.high));
    SET("live_objects", whole(each->live.objects));
    SET("unweighted_samples", whole_if(!findings->process->is_tenure, each->live.objects));
    SET("mean_collections_survived",
        each->is_collected ? json_real(each->mean_collections) : json_null());
    SET("bytes_before_shutdown", whole_if(each->was_emptied_by_shutdown, site_size(each)->bytes));
    SET("peak_bytes", whole(each->peak_bytes));
    SET("allocated_bytes", whole(each->allocated_bytes));
    SET("growth_bytes_per_s", whole_if(was_judged, each->verdict.rate));
    SET("growth_bytes_per_s_low",
        whole_if(was_judged, each->verdict.rate - each->verdict.rate_margin));
    SET("growth_bytes_per_s_high",
        whole_if(was_judged, each->verdict.rate + each->verdict.rate_margin));
    SET("stack", stack_json(subject->source->symbolizer, each->position.trace));
    SET("stack_is_cut", json_boolean(each->position.trace->is_cut));
    SET("threads", threads_json(&each->threads));
    SET("suppressed", json_boolean(each->is_suppressed));
    add_reach(object, &each->reach);
    SET("lost_stack", each->reach.lost_trace
                          ? stack_json(subject->source->symbolizer, each->reach.lost_trace)
                          : json_null());
    return object;
}

static json_t *heaps_json(const heap_totals *heaps, const heap_reach *searches) {
    json_t *listed = json_array();
    for (size_t i = 0; i < heaps->count; i++) {
        const tenure_heap_total *heap = &heaps->items[i];
        bool has_usage = heap->used_bytes || heap->committed_bytes;
        json_t *object = json_pack("{s:s, s:s?}", "heap", heap->name, "parent", heap->parent);
        SET("live_bytes", whole((double)heap->live_bytes));
        SET("allocated_bytes", whole((double)heap->allocated_bytes));
        SET("untested_bytes", whole_if(heap->is_collected, (double)heap->untested_bytes));
        SET("collections", whole_if(heap->is_collected, (double)heap->collections));
        SET("used_bytes", whole_if(has_usage, (double)heap->used_bytes));
        SET("committed_bytes", whole_if(has_usage, (double)heap->committed_bytes));
        SET("reserved_bytes", whole_if(heap->is_mapped, (double)heap->reserved_bytes));
        SET("search", search_json(searches[i]));
        json_array_append_new(listed, object);
    }
    return listed;
}

static json_t *resident_json(const resident_findings *resident) {
    json_t *object = json_object();
    for (resident_part part = 0; part < RESIDENT_PARTS; part++) {
        SET(make_phrase("%s_bytes", resident_part_names[part]).text,
            whole_or_null(resident->last.bytes[part]));
    }
    SET("verdict", json_string(verdict_names[resident->whole.kind]));
    SET("growth_bytes_per_s",
        whole_if(resident->whole.kind != VERDICT_UNKNOWN, resident->whole.rate));
    const char *growing =
        resident->is_live_or_free ? "live_or_free" : resident_part_names[resident->growing_part];
    SET("growing_part", text_or_null(resident->has_unexplained_growth ? growing : NULL));
    return object;
}

static json_t *cgroup_json(const process_findings *findings) {
    const tenure_residence *measured = findings->last->residence;
    if (!measured || isnan(measured->cgroup_limit_bytes)) {
        return json_null();
    }
    json_t *object = json_object();
    SET("limit_bytes", whole(measured->cgroup_limit_bytes));
    SET("used_bytes", whole_or_null(measured->cgroup_used_bytes));
    SET("seconds_to_limit", real_or_null(findings->resident.seconds_to_limit));
    return object;
}

/* What is made of weights, or of tenure's own counters. */
static bool is_unknown_of_jvm(const char *field) {
    static const char *const others[] = {"end",          "dropped_samples", "cut_stacks",
                                         "live_objects", "exited",          "search"};
    bool is_unknown = strstr(field, "bytes") && strcmp(field, "object_bytes") != 0;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        is_unknown |= strcmp(field, others[i]) == 0;
    }
    return is_unknown;
}

static void clear_unknown_of_jvm(json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++) {
        clear_unknown_of_jvm(json_array_get(value, i));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        if (is_unknown_of_jvm(json_object_iter_key(at))) {
            json_object_iter_set_new(value, at, json_null());
        } else {
            clear_unknown_of_jvm(json_object_iter_value(at));
        }
    }
}

json_t *process_json(const report *subject, const process_findings *findings) {
    static const char *const ends[] = {[TENURE_END_EXITED] = "exited",
                                       [TENURE_END_EXEC] = "exec",
                                       [TENURE_END_STOPPED] = "exited",
                                       [TENURE_END_RUNNING] = "running",
                                       [TENURE_END_CUT] = "cut"};
    const tenure_chunk_info *last = findings->last;
    bool is_tenure = findings->process->is_tenure;
    json_t *sites = json_array();
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        if (is_tenure || each->live.objects > 0) {
            json_array_append_new(sites, site_json(subject, findings, each));
        }
    }
    json_t *object = json_object();
    SET("pid", whole_if(is_tenure || findings->process->pid, findings->process->pid));
    SET("command", json_string(findings->process->command));
    SET("has_weights", json_boolean(is_tenure));
    SET("duration_s", json_real(last->time_s));
    SET("end", json_string(ends[findings->process->end]));
    SET("stopped_recording", json_boolean(findings->process->end == TENURE_END_STOPPED));
    SET("chunks", whole((double)findings->process->chunk_count));
    SET("live_samples", whole((double)last->live_samples));
    SET("dropped_samples", whole((double)last->dropped_samples));
    SET("cut_stacks", whole((double)last->cut_stacks));
    SET("live_bytes", whole((double)last->live_bytes));
    SET("allocated_bytes", whole(findings->allocated_bytes));
    SET("resident_bytes", whole_if(last->resident_bytes, (double)last->resident_bytes));
    SET("resident", resident_json(&findings->resident));
    SET("cgroup", cgroup_json(findings));
    SET("smallest_visible_leak_bytes",
        whole_if(findings->could_be_judged, findings->smallest_visible_leak));
    SET("heaps", heaps_json(&findings->heaps, findings->searches));
    SET("sites", sites);
    if (!is_tenure) {
        clear_unknown_of_jvm(object);
    }
    return object;
}

json_t *report_json(const report *subject) {
    json_t *processes = json_array();
    for (size_t i = 0; i < subject->processes.count; i++) {
        json_array_append_new(processes, process_json(subject, &subject->processes.items[i]));
    }
    json_t *object = new_document(&subject->warnings);
    SET("processes", processes);
    return object;
}
