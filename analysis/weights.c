#include "analysis/weights.h"

#include <math.h>

const char *const measure_names[MEASURES] = {"live", "allocated", "wait"};

static const tenure_trace no_stack = {.index = SIZE_MAX, .heap = "", .heap_index = TENURE_NO_HEAP};

typedef struct weighing {
    const selection *chosen;
    measure by;
    process_weights *result;
    const tenure_chunk *chunk;
    double sign; /* negative for the base */
} weighing;

static bool counts_heap(const weighing *scale, const tenure_heap_total *heap) {
    bool is_address_space = heap && heap->is_mapped && scale->by == BY_ALLOCATED;
    return adds_up(scale->chosen, heap) && (scale->chosen->heap || !is_address_space);
}

static bool counts_trace(const weighing *scale, const tenure_trace *trace) {
    bool waits = trace->heap_index == TENURE_NO_HEAP;
    return waits == (scale->by == BY_WAIT) && selects_trace(scale->chosen, trace) &&
           (waits || counts_heap(scale, tenure_chunk_heap_total(scale->chunk, trace->heap_index)));
}

static void weigh_samples(const weighing *scale) {
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(scale->chunk, i)); i++) {
        if (counts_trace(scale, sample->trace) && selects_sample(scale->chosen, sample) &&
            is_old_enough(scale->chosen, sample, scale->result->chunk)) {
            weighted_trace added = {sample->trace, sample->thread ? sample->thread->name : NULL,
                                    .longest_s = NAN};
            estimate_add_sample(&added.weight, (double)sample->size, sample->probability);
            APPEND(scale->result->traces) = added;
        }
    }
}

/* Totals. Each goes to the unknown thread first, from which the threads' parts then take theirs. */

static void add_amount(const weighing *scale, weighted_trace added, double amount, double count) {
    added.weight = (estimate){.seen = scale->sign * amount, .objects = scale->sign * count};
    if (added.thread) {
        added.thread = own(&scale->result->owned, copy_string(added.thread));
    }
    APPEND(scale->result->traces) = added;
}

static void weigh_thread_parts(const weighing *scale) {
    const tenure_thread_total *part = NULL;
    for (size_t i = 0; (part = tenure_chunk_thread_total(scale->chunk, i)); i++) {
        if (counts_trace(scale, part->trace)) {
            add_amount(scale, (weighted_trace){part->trace, .longest_s = NAN}, -part->amount,
                       -part->count);
            if (selects_thread(scale->chosen, part->name, part->os_id)) {
                add_amount(scale, (weighted_trace){part->trace, part->name, .longest_s = NAN},
                           part->amount, part->count);
            }
        }
    }
}

static void weigh_allocations(const weighing *scale) {
    double shed = 0;
    const tenure_heap_total *heap = NULL;
    for (size_t i = 0; (heap = tenure_chunk_heap_total(scale->chunk, i)); i++) {
        shed += counts_heap(scale, heap) ? (double)heap->allocated_bytes : 0;
    }
    const tenure_trace_total *total = NULL;
    size_t count = 0;
    for (; (total = tenure_chunk_trace_total(scale->chunk, count)); count++) {
        if (counts_trace(scale, total->trace)) {
            add_amount(scale, (weighted_trace){total->trace, .longest_s = NAN},
                       (double)total->allocated_bytes, (double)total->allocated_objects);
            shed -= (double)total->allocated_bytes;
        }
    }
    if (!scale->chosen->type && shed > (double)count) { /* less is rounding */
        add_amount(scale, (weighted_trace){&no_stack, .longest_s = NAN}, shed, 0);
    }
}

static void weigh_waits(const weighing *scale, const tenure_lock_counts *counts) {
    bool is_whole = !scale->chosen->thread && !scale->result->base;
    const tenure_wait_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_wait_total(scale->chunk, i)); i++) {
        if (counts_trace(scale, total->trace)) {
            add_amount(
                scale,
                (weighted_trace){total->trace, .longest_s = is_whole ? total->longest_s : NAN},
                total->wait_s, (double)total->waits);
        }
    }
    if (counts && !scale->chosen->type && !scale->chosen->heap) {
        add_amount(scale, (weighted_trace){&no_stack, .longest_s = NAN}, counts->dropped_wait_s,
                   (double)counts->dropped_waits);
    }
}

/* The whole */

static bool weigh_chunk(tenure_reader *reader, weighing scale, const tenure_chunk_info *info) {
    tenure_chunk *chunk = tenure_chunk_open(reader, info);
    if (!(scale.chunk = chunk)) {
        return false;
    }
    scale.result->program = tenure_chunk_program(chunk);
    if (scale.by == BY_LIVE) {
        weigh_samples(&scale);
    } else if (scale.by == BY_WAIT) {
        weigh_waits(&scale, info->locks);
        weigh_thread_parts(&scale);
    } else {
        weigh_allocations(&scale);
        weigh_thread_parts(&scale);
    }
    tenure_chunk_close(chunk);
    return true;
}

/* The unknown thread comes first. */
static int compare_entries(const void *first, const void *second) {
    const weighted_trace *a = first;
    const weighted_trace *b = second;
    int order = ORDER(a->trace->index, b->trace->index);
    return order                    ? order
           : a->thread && b->thread ? strcmp(a->thread, b->thread)
                                    : !b->thread - !a->thread;
}

static bool is_more_than_rounding(const weighted_trace *entry, measure by) {
    return by == BY_LIVE || (estimate_bytes(&entry->weight) > 0 &&
                             (entry->weight.objects >= 0.5 || entry->trace == &no_stack));
}

/* Only the sum of an allocation total is kept, so its noise is that of objects below the interval.
 */
static void add_noise(estimate *weight, double interval) {
    if (interval > 0) {
        *weight = (estimate){.inferred = weight->seen,
                             .variance = weight->seen * interval,
                             .objects = weight->objects};
    }
}

static void merge_entries(process_weights *weights, const selection *chosen, measure by) {
    SORT(weights->traces, compare_entries);
    weighted_trace *entries = weights->traces.items;
    weighted_trace before = {0};
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < weights->traces.count; first = end) {
        weighted_trace sum = entries[first];
        sum.longest_s = first > 0 && before.trace == sum.trace ? before.longest_s : sum.longest_s;
        for (end = first + 1;
             end < weights->traces.count && compare_entries(&sum, &entries[end]) == 0; end++) {
            estimate_add(&sum.weight, &entries[end].weight);
            sum.longest_s = fmax(sum.longest_s, entries[end].longest_s);
        }
        before = sum;
        add_noise(&sum.weight, by == BY_ALLOCATED ? weights->interval : 0);
        bool is_kept = sum.thread || !chosen->thread;
        if (is_more_than_rounding(&sum, by)) {
            *(is_kept ? &weights->total : &weights->unassigned) += estimate_bytes(&sum.weight);
            entries[kept] = sum;
            kept += is_kept;
        }
    }
    weights->traces.count = kept;
}

static bool weigh_last_chunk(tenure_reader *reader, const tenure_process *process,
                             const selection *chosen, measure by, process_weights *weights) {
    chunk_range range = select_chunks(chosen, process);
    /* A running process may delete a chunk at any moment. */
    for (; range.first < range.end; range.end--) {
        const tenure_chunk_info *info = tenure_process_chunk(process, range.end - 1);
        *weights = (process_weights){
            .chunk = info,
            .base = by == BY_LIVE ? NULL : tenure_process_chunk(process, range.first - 1),
            .interval = fmax(fmax(info->interval, info->abridged_interval),
                             info->interval_integral / info->time_s)};
        weighing scale = {chosen, by, weights, NULL, 1};
        if (by == BY_WAIT && !info->locks) {
            return false;
        }
        if (!weigh_chunk(reader, scale, info)) {
            continue;
        }
        for (scale.sign = -1; weights->base && !weigh_chunk(reader, scale, weights->base);) {
            weights->base = tenure_process_chunk(process, --range.first - 1);
        }
        merge_entries(weights, chosen, by);
        return true;
    }
    return false;
}

/* A JVM's chunks have no running totals, so the events of each are added. */
static bool weigh_events(tenure_reader *reader, const tenure_process *process,
                         const selection *chosen, measure by, process_weights *weights) {
    chunk_range range = select_chunks(chosen, process);
    *weights = (process_weights){.chunk = tenure_process_chunk(process, range.end - 1),
                                 .base = tenure_process_chunk(process, range.first - 1)};
    for (size_t i = range.first; i < range.end; i++) {
        tenure_chunk *chunk = tenure_chunk_open(reader, tenure_process_chunk(process, i));
        if (chunk) {
            weigh_thread_parts(&(weighing){chosen, by, weights, chunk, 1});
        }
        tenure_chunk_close(chunk);
    }
    merge_entries(weights, chosen, by);
    if (weights->traces.count == 0) {
        weights_free(weights);
    }
    return weights->traces.count > 0;
}

bool weigh_process(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                   measure by, process_weights *weights) {
    if (process->is_tenure) {
        return weigh_last_chunk(reader, process, chosen, by, weights);
    }
    if (by != BY_LIVE) {
        return weigh_events(reader, process, chosen, by, weights);
    }
    selection dump = *chosen;
    return select_latest_dump(process, &dump) &&
           weigh_last_chunk(reader, process, &dump, by, weights);
}

void weights_free(process_weights *weights) {
    free(weights->traces.items);
    free_owned(&weights->owned);
}
