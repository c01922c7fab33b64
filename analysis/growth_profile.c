#include "analysis/growth_profile.h"

typedef LIST(double) rate_list;

/* By the trace's index. */
static rate_list rates_of_traces(const process_findings *findings) {
    rate_list rates = {0};
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        for (size_t j = 0; j < each->traces.count; j++) {
            const site_trace *part = &each->traces.items[j];
            GROWN_TO(rates, part->trace->index) = part->growth_rate;
        }
    }
    return rates;
}

static const tenure_chunk_info *chunk_to_show(const process_findings *findings) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        if (findings->sites.items[i].was_emptied_by_shutdown) {
            return findings->span_end;
        }
    }
    return findings->last;
}

static void add_folded(growth_profile *sums, const tenure_trace *trace, double amount) {
    wrapper_filter *wrappers = sums->of->wrappers;
    trace_position blamed = find_site(wrappers, trace);
    FOR_EACH_CALLEE (at, wrappers->symbolizer, blamed) {
        struct {
            const tenure_location *wrapper, *site;
        } key = {at.location, blamed.location};
        folded_wrapper *known = DICTIONARY_FIND(&sums->folded_by_locations, key);
        if (!known) {
            known = DICTIONARY_ADD(&sums->folded_by_locations, key, folded_wrapper);
            *known = (folded_wrapper){at, blamed, 0};
            APPEND(sums->folded) = known;
        }
        known->amount += amount;
    }
}

static int compare_folded(const void *a, const void *b) {
    return ORDER((*(folded_wrapper *const *)b)->amount, (*(folded_wrapper *const *)a)->amount);
}

static void add_figures(growth_profile *sums, const tenure_trace *trace,
                        const double amounts[FIGURES]) {
    for (figure each = 0; each < FIGURES; each++) {
        profile_add(&sums->of[each], &(weighted_trace){trace, .weight.seen = amounts[each]});
    }
    add_folded(sums, trace, amounts[FIGURE_LIVE] + amounts[FIGURE_ALLOCATED]);
}

static void add_live(growth_profile *sums, const process_findings *findings,
                     const process_weights *weights) {
    rate_list rates = rates_of_traces(findings);
    for (size_t i = 0; i < weights->traces.count; i++) {
        const weighted_trace *entry = &weights->traces.items[i];
        double rate = entry->trace->index < rates.count ? rates.items[entry->trace->index] : 0;
        double live = estimate_bytes(&entry->weight);
        const tenure_heap_total *heap = heap_of(findings, entry->trace);
        sums->live_parts[heap ? part_of_heap(heap) : PART_LIVE] += live;
        bool is_first_thread = i == 0 || entry[-1].trace != entry->trace;
        add_figures(sums, entry->trace,
                    (double[FIGURES]){[FIGURE_LIVE] = live,
                                      [FIGURE_GROWING] = rate > 0 ? live : 0,
                                      [FIGURE_RATE] = is_first_thread ? rate : 0});
    }
    free(rates.items);
}

growth_profile find_growth_profile(tenure_reader *reader, const process_findings *findings,
                                   const selection *chosen, wrapper_filter *wrappers) {
    growth_profile sums = {.chunk = chunk_to_show(findings)};
    for (figure each = 0; each < FIGURES; each++) {
        sums.of[each] = (profile){.wrappers = wrappers, .starts_at_sites = true};
    }
    selection until_then = *chosen;
    until_then.until = (moment){.kind = MOMENT_AFTER_START, .seconds = sums.chunk->time_s};
    process_weights weights;
    if (weigh_process(reader, findings->process, &until_then, BY_LIVE, &weights)) {
        sums.chunk = weights.chunk;
        add_live(&sums, findings, &weights);
        weights_free(&weights);
    }
    if (findings->process->is_tenure &&
        weigh_process(reader, findings->process, chosen, BY_ALLOCATED, &weights)) {
        for (size_t i = 0; i < weights.traces.count; i++) {
            const weighted_trace *entry = &weights.traces.items[i];
            add_figures(&sums, entry->trace,
                        (double[FIGURES]){[FIGURE_ALLOCATED] = estimate_bytes(&entry->weight)});
        }
        weights_free(&weights);
    }
    SORT(sums.folded, compare_folded);
    return sums;
}

void growth_profile_free(growth_profile *sums) {
    for (figure each = 0; each < FIGURES; each++) {
        profile_free(&sums->of[each]);
    }
    free(sums->folded.items);
    dictionary_free(&sums->folded_by_locations);
}
