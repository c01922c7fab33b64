#include "analysis/waits.h"

#include <math.h>

static int compare_places(const wait_site *a, const wait_site *b) {
    int order = compare_site_functions(a->position, b->position);
    order = order ? order : strcmp(a->kind, b->kind);
    return order || !a->position.location || !b->position.location
               ? order
               : ORDER(a->position.location->line, b->position.location->line);
}

static int compare_totals(const void *first, const void *second) {
    const wait_site *a = first;
    const wait_site *b = second;
    return a->wait_s != b->wait_s ? ORDER(b->wait_s, a->wait_s) : compare_places(a, b);
}

static int compare_places_then_totals(const void *first, const void *second) {
    int order = compare_places(first, second);
    return order ? order : compare_totals(first, second);
}

static void merge_sites(wait_findings *findings) {
    SORT(findings->sites, compare_places_then_totals);
    wait_site *sites = findings->sites.items;
    size_t kept = 0;
    for (size_t i = 0; i < findings->sites.count; i++) {
        if (kept == 0 || compare_places(&sites[kept - 1], &sites[i]) != 0) {
            sites[kept++] = sites[i];
            continue;
        }
        wait_site *sum = &sites[kept - 1];
        sum->waits += sites[i].waits;
        sum->wait_s += sites[i].wait_s;
        sum->longest_s = fmax(sum->longest_s, sites[i].longest_s);
    }
    findings->sites.count = kept;
    SORT(findings->sites, compare_totals);
}

static void take_totals(wait_findings *findings, const process_weights *weights,
                        wrapper_filter *wrappers) {
    for (size_t i = 0; i < weights->traces.count; i++) {
        const weighted_trace *each = &weights->traces.items[i];
        wait_site site = {find_site(wrappers, each->trace),
                          each->trace->type ? each->trace->type : "lock",
                          (uint64_t)llround(each->weight.objects), estimate_bytes(&each->weight),
                          each->longest_s};
        if (each->trace->index != SIZE_MAX) { /* else they are the dropped ones */
            APPEND(findings->sites) = site;
            findings->waits += site.waits;
            findings->wait_s += site.wait_s;
        }
    }
    merge_sites(findings);
}

static int compare_lengths(const void *a, const void *b) {
    return ORDER(((const placed_wait *)b)->wait.wait_s, ((const placed_wait *)a)->wait.wait_s);
}

static void take_long_waits(wait_findings *findings, const tenure_chunk *chunk,
                            const selection *chosen, wrapper_filter *wrappers) {
    const tenure_long_wait *wait = NULL;
    for (size_t i = 0; (wait = tenure_chunk_long_wait(chunk, i)); i++) {
        if (selects_trace(chosen, wait->trace) &&
            selects_thread(chosen, wait->thread->name, wait->thread->os_id)) {
            APPEND(findings->longest) = (placed_wait){*wait, find_site(wrappers, wait->trace)};
        }
    }
    SORT(findings->longest, compare_lengths);
    if (findings->longest.count > LONGEST_WAITS_KEPT) {
        findings->longest.count = LONGEST_WAITS_KEPT;
    }
}

static tenure_lock_counts counts_between(const tenure_chunk_info *base,
                                         const tenure_chunk_info *info) {
    tenure_lock_counts before = base && base->locks ? *base->locks : (tenure_lock_counts){0};
    tenure_lock_counts after = info->locks ? *info->locks : before;
    return (tenure_lock_counts){
        after.dropped_waits - before.dropped_waits, after.dropped_wait_s - before.dropped_wait_s,
        after.long_waits - before.long_waits, after.dropped_long_waits - before.dropped_long_waits};
}

bool find_waits(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                wrapper_filter *wrappers, wait_findings *findings) {
    process_weights weights;
    if (!process->is_tenure || !weigh_process(reader, process, chosen, BY_WAIT, &weights)) {
        return false;
    }
    *findings = (wait_findings){.last = weights.chunk,
                                .duration_s = weights.chunk->time_s -
                                              (weights.base ? weights.base->time_s : 0),
                                .counts = counts_between(weights.base, weights.chunk),
                                .program = weights.program};
    take_totals(findings, &weights, wrappers);
    weights_free(&weights);
    chunk_range range = select_chunks(chosen, process);
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        bool has_news = counts_between(tenure_process_chunk(process, i - 1), info).long_waits > 0;
        tenure_chunk *chunk = has_news ? tenure_chunk_open(reader, info) : NULL;
        if (chunk) {
            take_long_waits(findings, chunk, chosen, wrappers);
        }
        tenure_chunk_close(chunk);
    }
    return true;
}

void wait_findings_free(wait_findings *findings) {
    free(findings->sites.items);
    free(findings->longest.items);
}
