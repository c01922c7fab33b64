#include "analysis/history.h"

#include <math.h>

/* The others are the peak, the end of the judged span, and the last chunk. */
enum { EVEN_STEPS = MAX_MOMENTS - 4 };

typedef struct history_search {
    const process_findings *findings;
    const selection *chosen;
    const site *listed;
    size_t count;
    LIST(size_t) site_numbers; /* by the trace's index: one more than its place among the listed */
    process_history result;
} history_search;

static void number_traces(history_search *search) {
    for (size_t i = 0; i < search->count; i++) {
        for (size_t j = 0; j < search->listed[i].traces.count; j++) {
            size_t index = search->listed[i].traces.items[j].trace->index;
            GROWN_TO(search->site_numbers, index) = i + 1;
        }
    }
}

static double oldest_age(const tenure_chunk *chunk, const tenure_chunk_info *info) {
    double oldest_s = info->time_s; /* only another recorder has objects from before its start */
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        oldest_s = fmax(oldest_s, info->time_s - sample->born_s);
    }
    return oldest_s;
}

static size_t age_bin(double age_s, double oldest_s) {
    return (size_t)fmin(AGE_BINS - 1, fmax(0, AGE_BINS * age_s / oldest_s));
}

static void count_sample(history_search *search, const tenure_chunk_info *info,
                         const tenure_sample *sample, estimate *sums) {
    const size_t *number = ITEM_OR_NULL(search->site_numbers, sample->trace->index);
    if (!number || !*number) {
        if (adds_up(search->chosen, heap_of(search->findings, sample->trace))) {
            search->result.rest[search->result.count] += weight_of(sample);
        }
        return;
    }
    estimate_add_sample(&sums[*number - 1], (double)sample->size, sample->probability);
    site_history *history = &search->result.sites[*number - 1];
    if (history->aged_at == info) {
        history->by_age[age_bin(info->time_s - sample->born_s, history->oldest_s)] +=
            weight_of(sample);
    }
}

static void add_moment(history_search *search, const tenure_chunk_info *info,
                       const tenure_chunk *chunk) {
    const process_findings *findings = search->findings;
    process_history *result = &search->result;
    double oldest_s = oldest_age(chunk, info);
    for (size_t i = 0; i < search->count; i++) {
        bool was_emptied = search->listed[i].was_emptied_by_shutdown;
        if (info == (was_emptied ? findings->span_end : findings->last)) {
            result->sites[i].aged_at = info;
            result->sites[i].oldest_s = oldest_s;
        }
    }
    estimate *sums = allocate(search->count, sizeof *sums);
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        if (selects_sample(search->chosen, sample) && is_old_enough(search->chosen, sample, info)) {
            count_sample(search, info, sample, sums);
        }
    }
    for (size_t i = 0; i < search->count; i++) {
        result->sites[i].at[result->count] = size_of_estimate(&sums[i], search->listed[i].interval);
    }
    result->moments[result->count++] = info;
    free(sums);
}

process_history find_history(tenure_reader *reader, const process_findings *findings,
                             const selection *chosen, const site *listed, size_t count) {
    history_search search = {findings, chosen, listed, count,
                             .result = {.sites = allocate(count, sizeof(site_history))}};
    number_traces(&search);
    chunk_range range = select_chunks(chosen, findings->process);
    double start_s = tenure_process_chunk(findings->process, range.first)->time_s;
    double span_s = findings->last->time_s - start_s;
    double next_step = 0;
    for (size_t i = range.first; i < range.end && search.result.count < MAX_MOMENTS; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(findings->process, i);
        double step = span_s > 0 ? floor(EVEN_STEPS * (info->time_s - start_s) / span_s) : 0;
        bool is_wanted = (step >= next_step && step < EVEN_STEPS) || info == findings->peak ||
                         info == findings->span_end || info == findings->last;
        /* Another recorder writes its samples in some chunks only. */
        bool is_telling = findings->process->is_tenure || info->live_samples > 0;
        tenure_chunk *chunk = is_wanted && is_telling ? tenure_chunk_open(reader, info) : NULL;
        if (chunk) {
            search.result.places[search.result.count] = i;
            add_moment(&search, info, chunk);
            tenure_chunk_close(chunk);
            next_step = step + 1;
        }
    }
    free(search.site_numbers.items);
    return search.result;
}
