/* `report --json`. */
#include <math.h>

#include "base/phrases.h"
#include "cli/report/report.h"
#include "cli/view/json.h"

/* Null for another recorder's samples, which have no weights. */
static json_t *weighed(const process_findings *findings, double amount) {
    return whole_if(findings->process->is_tenure, amount);
}

static json_t *positive_or_null(double value) {
    return real_or_null(value > 0 ? value : NAN);
}

static json_t *threads_json(const process_findings *findings, const thread_shares *shares) {
    json_t *threads = json_array();
    for (size_t i = 0; i < shares->count; i++) {
        const tenure_thread *thread = shares->items[i].thread;
        json_array_append_new(threads, json_pack("{s:s, s:o}", "name", thread->name, "exited",
                                                 findings->process->is_tenure
                                                     ? json_boolean(thread->has_exited)
                                                     : json_null()));
    }
    return threads;
}

static json_t *root_json(const process_findings *findings, const tenure_root *root,
                         const char *name, double bytes) {
    if (!root) {
        return json_null();
    }
    json_t *object = json_pack("{s:s}", "kind", root->kind);
    SET("name", text_or_null(name));
    SET("module", text_or_null(root->module ? root->module->name : NULL));
    SET("bytes", weighed(findings, bytes));
    SET("description", text_or_null(root->description));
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

static void add_reach(json_t *object, const process_findings *findings, const site_reach *reach) {
    bool has_bytes = reach->search && findings->process->is_tenure;
    SET("reach", json_string(reach_name(reach->kind)));
    SET("root", root_json(findings, reach->root, reach->root_name, reach->root_bytes));
    SET("other_root",
        root_json(findings, reach->other_root, reach->other_root_name, reach->other_root_bytes));
    SET("roots_share_objects", reach->other_root ? json_boolean(reach->is_shared) : json_null());
    SET("searched_at_s", has_bytes ? json_real(reach->search->time_s) : json_null());
    SET("chain", reach->root ? chain_json(&reach->steps) : json_null());
    SET("held_bytes", whole_if(has_bytes, reach->held_bytes));
    SET("lost_bytes", whole_if(has_bytes, reach->lost_bytes));
    SET("perhaps_lost_bytes", whole_if(has_bytes, reach->unsure_bytes));
    SET("garbage_bytes", whole_if(has_bytes, reach->garbage_bytes));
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

json_t *site_json(const report *subject, const process_findings *findings, const site *each) {
    bool was_judged = findings->could_be_judged;
    json_t *object = json_object();
    SET("site", json_string(site_name(each)));
    SET("heap", json_string(each->position.trace->heap));
    SET("type", each->position.trace->type ? json_string(each->position.trace->type) : json_null());
    SET("verdict", json_string(verdict_names[each->verdict.kind]));
    SET("replaces", text_or_null(is_replacing(each) ? position_function(each->replaces)
                                 : each->beside_older == OLDER_REPLACED ? OLDER_MEMORY_NAME
                                                                        : NULL));
    SET("beside_older", text_or_null(older_standing_names[each->beside_older]));
    SET("risen_bytes", whole_if(each->verdict.rise > 0, each->verdict.rise));
    SET("record_longer_s", positive_or_null(each->verdict.record_longer_s));
    SET("paused_s", positive_or_null(is_growing(each) ? each->verdict.paused_s : 0));
    SET("pool_piece_bytes", whole_if(each->piece_bytes > 0, each->piece_bytes));
    SET("missed_frees", json_boolean(each->has_missed_frees));
    SET("may_be_merged", json_boolean(each->may_be_merged));
    SET("lacks_generated_names", json_boolean(each->missing_names != NAMES_COMPLETE));
    SET("ends_at_cgo", json_boolean(each->ends_at_cgo));
    SET("live_bytes", weighed(findings, each->live.bytes));
    SET("live_bytes_low", weighed(findings, each->live.range.low));
    SET("live_bytes_high", weighed(findings, each->live.range.high));
    SET("live_objects", weighed(findings, each->live.objects));
    SET("unweighted_samples", whole_if(!findings->process->is_tenure, each->live.objects));
    SET("mean_collections_survived",
        each->is_collected ? json_real(each->mean_collections) : json_null());
    SET("bytes_before_shutdown",
        whole_if(findings->process->is_tenure && each->was_emptied_by_shutdown,
                 site_size(each)->bytes));
    SET("peak_bytes", weighed(findings, each->peak_bytes));
    SET("allocated_bytes", weighed(findings, each->allocated_bytes));
    SET("growth_bytes_per_s", whole_if(was_judged, each->verdict.rate));
    SET("growth_bytes_per_s_low",
        whole_if(was_judged, each->verdict.rate - each->verdict.rate_margin));
    SET("growth_bytes_per_s_high",
        whole_if(was_judged, each->verdict.rate + each->verdict.rate_margin));
    SET("smallest_visible_leak_bytes",
        whole_if(findings->could_be_judged, each->smallest_visible_leak));
    SET("stack", stack_json(subject->source->symbolizer, each->position.trace));
    SET("stack_is_cut", json_boolean(each->position.trace->is_cut));
    SET("threads", threads_json(findings, &each->threads));
    SET("suppressed", json_boolean(each->is_suppressed));
    add_reach(object, findings, &each->reach);
    SET("lost_stack", each->reach.lost_trace
                          ? stack_json(subject->source->symbolizer, each->reach.lost_trace)
                          : json_null());
    return object;
}

static json_t *heaps_json(const process_findings *findings) {
    const heap_totals *heaps = &findings->heaps;
    bool is_tenure = findings->process->is_tenure;
    json_t *listed = json_array();
    for (size_t i = 0; i < heaps->count; i++) {
        const tenure_heap_total *heap = &heaps->items[i];
        bool has_usage = is_tenure && (heap->used_bytes || heap->committed_bytes);
        json_t *object = json_pack("{s:s, s:s?}", "heap", heap->name, "parent", heap->parent);
        SET("live_bytes", weighed(findings, (double)heap->live_bytes));
        SET("allocated_bytes", weighed(findings, (double)heap->allocated_bytes));
        SET("untested_bytes",
            whole_if(is_tenure && heap->is_collected, (double)heap->untested_bytes));
        SET("collections", whole_if(heap->is_collected, (double)heap->collections));
        SET("used_bytes", whole_if(has_usage, (double)heap->used_bytes));
        SET("committed_bytes", whole_if(has_usage, (double)heap->committed_bytes));
        SET("reserved_bytes", whole_if(heap->is_mapped, (double)heap->reserved_bytes));
        SET("search_obstacle", text_or_null(heap->search_obstacle));
        SET("search", is_tenure ? search_json(findings->searches[i]) : json_null());
        json_array_append_new(listed, object);
    }
    return listed;
}

static json_t *resident_json(const process_findings *findings) {
    const resident_findings *resident = &findings->resident;
    json_t *object = json_object();
    for (resident_part part = 0; part < RESIDENT_PARTS; part++) {
        SET(make_phrase("%s_bytes", resident_part_names[part]).text,
            whole_or_null(resident->last.bytes[part]));
    }
    SET("verdict", json_string(verdict_names[resident->whole.kind]));
    SET("growth_bytes_per_s", whole_if(findings->could_be_judged && findings->last->resident_bytes,
                                       resident->whole.rate));
    SET("risen_bytes", whole_if(resident->whole.rise > 0, resident->whole.rise));
    const char *growing =
        resident->is_live_or_free ? "live_or_free" : resident_part_names[resident->growing_part];
    SET("growing_part", text_or_null(resident->has_unexplained_growth ? growing : NULL));
    SET("growing_part_bytes_per_s",
        whole_if(resident->has_unexplained_growth, resident->growing_part_rate));
    SET("cause", text_or_null(growth_cause_names[findings->growth_cause]));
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

static json_t *site_count_json(const process_findings *findings, site_count sites) {
    json_t *object = json_object();
    SET("count", whole((double)sites.count));
    SET("bytes", weighed(findings, sites.bytes));
    return object;
}

static json_t *attached_json(const process_findings *findings) {
    const older_findings *older = &findings->older;
    if (!older->was_attached) {
        return json_null();
    }
    json_t *object = json_object();
    SET("older_bytes", whole(older->bytes_at_attach));
    SET("heap_measure", json_string(older->is_counted ? "allocator" : "resident"));
    SET("heap_bytes", whole_or_null(older->whole_bytes));
    SET("heap_verdict", json_string(verdict_names[older->whole.kind]));
    SET("heap_growth_bytes_per_s",
        whole_if(findings->could_be_judged && !isnan(older->whole_bytes), older->whole.rate));
    SET("replacing_sites", site_count_json(findings, older->replacing));
    SET("untold_sites", site_count_json(findings, older->untold));
    return object;
}

static void add_diagnosis(json_t *object, const process_findings *findings) {
    SET("conclusion", json_string(conclusion_names[findings->conclusion]));
    SET("growth_bytes_per_s", whole_if(findings->could_be_judged, findings->growth_rate));
    SET("risen_sites", site_count_json(findings, findings->risen));
    SET("undecided_sites", site_count_json(findings, findings->undecided));
    SET("record_longer_s", positive_or_null(findings->record_longer_s));
    SET("judged_s", findings->could_be_judged
                        ? json_pack("[f, f]", findings->judged_from_s, findings->span_end->time_s)
                        : json_null());
    SET("idle_s", positive_or_null(findings->idle_s));
    SET("smallest_visible_leak_bytes",
        whole_if(findings->could_be_judged, findings->smallest_visible_leak));
    SET("smallest_visible_leak_at_busy_site_bytes",
        whole_if(findings->could_be_judged, findings->smallest_visible_leak_if_busy));
    SET("saw_shutdown", json_boolean(findings->saw_shutdown));
    SET("lost_bytes", weighed(findings, findings->lost_bytes));
    SET("fully_searched", json_boolean(findings->was_fully_searched));
    SET("unjoined_stacks", whole_if(findings->unjoined_stacks > 0, findings->unjoined_stacks));
    SET("hides_python_objects", json_boolean(findings->hides_python_objects));
    SET("linked_allocator", text_or_null(findings->linked_allocator));
    SET("unseen_bytes", whole_if(findings->unseen_bytes > 0, findings->unseen_bytes));
}

static json_t *process_json(const report *subject, const process_findings *findings) {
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
    SET("end", text_or_null(is_tenure ? ends[findings->process->end] : NULL));
    SET("stopped_recording", json_boolean(findings->process->end == TENURE_END_STOPPED));
    SET("chunks", whole((double)findings->process->chunk_count));
    SET("deleted_chunks", weighed(findings, (double)findings->process->deleted_chunks));
    SET("lacks_deleted_chunks", json_boolean(findings->lacks_deleted_chunks));
    SET("abridged", json_boolean(findings->was_abridged));
    SET("live_samples", whole((double)last->live_samples));
    SET("dropped_samples", weighed(findings, (double)last->dropped_samples));
    SET("cut_stacks", weighed(findings, (double)last->cut_stacks));
    SET("live_bytes", weighed(findings, (double)last->live_bytes));
    SET("allocated_bytes", weighed(findings, findings->allocated_bytes));
    SET("resident_bytes",
        whole_if(is_tenure && last->resident_bytes, (double)last->resident_bytes));
    SET("resident", resident_json(findings));
    SET("attached", attached_json(findings));
    SET("cgroup", cgroup_json(findings));
    add_diagnosis(object, findings);
    SET("heaps", heaps_json(findings));
    SET("sites", sites);
    return object;
}

static json_t *escaped_json(const report *subject) {
    json_t *listed = json_array();
    for (size_t i = 0; i < subject->escaped.count; i++) {
        const tenure_escape *each = subject->escaped.items[i];
        json_array_append_new(listed, json_pack("{s:s, s:s, s:i}", "program", each->program,
                                                "cause", each->cause, "pid", each->pid));
    }
    return listed;
}

static json_t *deletions_json(deletions deleted) {
    json_t *object = json_object();
    SET("processes", whole((double)deleted.processes));
    SET("chunks", whole((double)deleted.chunks));
    SET("unjudged_processes", whole((double)deleted.unjudged));
    SET("losing_processes", whole((double)deleted.losing));
    return object;
}

json_t *report_json(const report *subject) {
    json_t *processes = json_array();
    for (size_t i = 0; i < subject->processes.count; i++) {
        json_array_append_new(processes, process_json(subject, &subject->processes.items[i]));
    }
    json_t *object = new_document(&subject->warnings);
    SET("processes", processes);
    SET("escaped", escaped_json(subject));
    SET("deleted", deletions_json(subject->deleted));
    return object;
}
