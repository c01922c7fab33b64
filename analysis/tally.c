#include "analysis/tally.h"

#include <math.h>
#include <tenure_probes.h>

#include "decoder/chunk_summary.h"
#include "format/heap_names.h"

enum { NOT_PICKED = -1 };

bool has_python_objects(const heap_totals *heaps) {
    bool has_some = false;
    for (size_t i = 0; i < heaps->count; i++) {
        has_some |=
            strcmp(heaps->items[i].name, PYTHON_HEAP) == 0 && heaps->items[i].allocated_bytes > 0;
    }
    return has_some;
}

void add_thread_share(thread_shares *shares, thread_share more) {
    for (thread_share *each = shares->items; each && each < shares->items + shares->count; each++) {
        if (each->thread->has_exited == more.thread->has_exited &&
            strcmp(each->thread->name, more.thread->name) == 0) {
            each->bytes += more.bytes;
            return;
        }
    }
    APPEND(*shares) = more;
}

static trace_tally *tally_of(process_tally *tally, const tenure_trace *trace) {
    trace_tally *sums = &GROWN_TO(tally->traces, trace->index);
    sums->trace = trace;
    return sums;
}

/* A sample that has only now been through a collection was live at earlier picks too. Without
 * that, rare collections would turn an even leak into a few steps. */
static void add_to_trend(const process_tally *tally, trend *sums, int pick, tenure_sample *sample) {
    size_t index = sample->trace->heap_index;
    const tenure_heap_total *heap = ITEM_OR_NULL(tally->heaps, index);
    bool was_untested =
        heap && heap->is_collected && sample->born_s >= tally->tested_until_s[index];
    sample->born_s -= tally->start_s;
    do {
        trend_add_sample(sums, &tally->line, pick, sample, heap && heap->has_own_policy);
    } while (was_untested && --pick >= 0 && sample->born_s <= tally->line.time_s[pick]);
}

/* In other heaps an address may be any key. An odd one is of a block in the middle of realloc. */
static void place_if_block(process_tally *tally, const tenure_sample *sample) {
    const tenure_heap_total *heap = ITEM_OR_NULL(tally->heaps, sample->trace->heap_index);
    if (heap && strcmp(heap->name, MALLOC_HEAP) == 0 && !heap->has_own_policy && sample->size &&
        sample->address && sample->address % 2 == 0) {
        APPEND(tally->blocks) =
            (placed_sample){sample->address, sample->size, weight_of(sample), sample->born_s,
                            .trace_index = sample->trace->index};
    }
}

static void count_sample(process_tally *tally, const tenure_chunk_info *info, int pick,
                         const tenure_sample *sample) {
    trace_tally *sums = tally_of(tally, sample->trace);
    double size = (double)sample->size;
    if (pick != NOT_PICKED) {
        sums->trend = sums->trend ? sums->trend : NEW(trend);
        sums->trend->excess = sums->excess;
        tenure_sample shifted = *sample;
        add_to_trend(tally, sums->trend, pick, &shifted);
    }
    if (!is_old_enough(tally->chosen, sample, info)) {
        return;
    }
    if (info == tally->last) {
        estimate_add_sample(&sums->live, size, sample->probability);
        place_if_block(tally, sample);
        sums->collection_bytes += weight_of(sample) * sample->collections;
    }
    if (info == tally->span_end) {
        estimate_add_sample(&sums->at_span_end, size, sample->probability);
    }
    if (info == tally->peak) {
        sums->at_peak += weight_of(sample);
    }
    if (sample->thread && (info == tally->last || info == tally->span_end)) {
        add_thread_share(&sums->threads, (thread_share){sample->thread, weight_of(sample)});
    }
}

/* Under a filter by thread, a trace counts only once it is met in that thread. */
static void count_total(process_tally *tally, const tenure_chunk_info *info,
                        const tenure_trace_total *total) {
    trace_tally *sums = &GROWN_TO(tally->traces, total->trace->index);
    sums->excess = fmax(sums->excess, (1 - total->focus_share) * info->focus_integral);
    if (sums->trend) {
        sums->trend->excess = sums->excess;
    }
    if (!tally->chosen->thread) {
        sums->trace = total->trace;
        sums->allocated_bytes = fmax(sums->allocated_bytes, (double)total->allocated_bytes);
    }
}

static void count_chunk(process_tally *tally, const tenure_chunk_info *info, int pick,
                        const tenure_chunk *chunk) {
    const tenure_trace_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_trace_total(chunk, i)); i++) {
        if (selects_trace(tally->chosen, total->trace)) {
            count_total(tally, info, total);
        }
    }
    const tenure_thread_total *part = NULL;
    for (size_t i = 0; tally->chosen->thread && info == tally->last &&
                       (part = tenure_chunk_thread_total(chunk, i));
         i++) {
        if (part->trace->heap_index != TENURE_NO_HEAP &&
            selects_trace(tally->chosen, part->trace) &&
            selects_thread(tally->chosen, part->name, part->os_id)) {
            tally_of(tally, part->trace)->allocated_bytes += part->amount;
        }
    }
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        if (selects_sample(tally->chosen, sample)) {
            count_sample(tally, info, pick, sample);
        }
    }
    for (size_t i = 0;
         pick != NOT_PICKED && i < tally->heaps.count && tenure_chunk_heap_total(chunk, i); i++) {
        tally->tested_until_s[i] = tenure_chunk_heap_total(chunk, i)->tested_until_s;
    }
}

typedef LIST(const tenure_chunk_info *) chunk_list;

static double cpu_seconds_at(const tenure_chunk_info *info) {
    const tenure_usage_snapshot *usage = NULL;
    for (size_t i = 0; (usage = tenure_chunk_info_usage(info, i)); i++) {
        if (!usage->profiler) {
            return usage->values[TENURE_METRIC_USER] + usage->values[TENURE_METRIC_SYSTEM];
        }
    }
    return NAN;
}

/* Its times count from `base`, which may be NULL. */
static chunk_point point_of(const tenure_chunk_info *info, const tenure_chunk_info *base) {
    double start_s = base ? base->time_s : 0;
    return (chunk_point){info->time_s - start_s,
                         recorded_bytes(info),
                         info->interval_integral - (base ? base->interval_integral : 0),
                         (double)info->untested_bytes,
                         info->tested_until_s - start_s,
                         chunk_allocated_bytes(info) - (base ? chunk_allocated_bytes(base) : 0),
                         cpu_seconds_at(info),
                         (double)info->resident_bytes,
                         info->abridged_interval,
                         info->is_in_exit,
                         info->focus_integral - (base ? base->focus_integral : 0)};
}

static run_ending ending_at(const tenure_chunk_info *info) {
    const tenure_process *process = info->process;
    bool is_near_end = info->time_s >= (1 - PERHAPS_SHUTDOWN) * last_chunk(process)->time_s;
    return info->end != TENURE_END_NONE                        ? RUN_SHUT_DOWN
           : process->end != TENURE_END_RUNNING && is_near_end ? RUN_WAS_CUT
                                                               : RUN_GOES_ON;
}

const tenure_chunk_info *last_chunk_before_shutdown(const tenure_process *process) {
    chunk_point *points = allocate(process->chunk_count, sizeof *points);
    for (size_t i = 0; i < process->chunk_count; i++) {
        points[i] = point_of(tenure_process_chunk(process, i), NULL);
    }
    size_t place = chunk_before_shutdown(
        &(run_history){points, process->chunk_count, .ending = ending_at(last_chunk(process))});
    free(points);
    return tenure_process_chunk(process, place);
}

bool can_be_judged_between(const tenure_process *process, chunk_range range) {
    const tenure_chunk_info *base = tenure_process_chunk(process, range.first - 1);
    size_t count = range.end - range.first;
    chunk_point *points = allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        points[i] = point_of(tenure_process_chunk(process, range.first + i), base);
    }
    run_ending ending = ending_at(tenure_process_chunk(process, range.end - 1));
    timeline line = timeline_of(&(run_history){points, count, .ending = ending});
    free(points);
    return line.can_be_judged;
}

static void plan(process_tally *tally, const chunk_list *chunks, const tenure_chunk_info *base,
                 const tenure_chunk *last) {
    double start_s = tally->start_s = base ? base->time_s : 0;
    LIST(tenure_thinning) thinnings = {0};
    for (size_t i = 0; tenure_chunk_thinning(last, i); i++) {
        APPEND(thinnings) = *tenure_chunk_thinning(last, i);
        thinnings.items[i].time_s -= start_s;
    }
    chunk_point *points = allocate(chunks->count, sizeof *points);
    tally->peak = tally->last;
    for (size_t i = 0; i < chunks->count; i++) {
        const tenure_chunk_info *info = chunks->items[i];
        points[i] = point_of(info, base);
        tally->peak = recorded_bytes(info) > recorded_bytes(tally->peak) ? info : tally->peak;
    }
    tally->line = timeline_of(&(run_history){points, chunks->count, thinnings.items,
                                             thinnings.count, ending_at(tally->last)});
    tally->line.can_be_judged &= tally->last->process->is_tenure; /* others have no weights */
    for (int pick = 0; pick < tally->line.count; pick++) {
        tally->picks[pick] = chunks->items[tally->line.chunk[pick]];
    }
    tally->span_end = tally->picks[tally->line.end];
    free(points);
    free(thinnings.items);
}

static void note_process(process_tally *tally, const tenure_chunk *last) {
    tally->program = tenure_chunk_program(last);
    const tenure_heap_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_heap_total(last, i)); i++) {
        APPEND(tally->heaps) = *total;
    }
    tally->tested_until_s = allocate(tally->heaps.count, sizeof(double));
}

static int pick_of(const timeline *line, size_t chunk) {
    for (int pick = 0; pick < line->count; pick++) {
        if (line->chunk[pick] == chunk) {
            return pick;
        }
    }
    return NOT_PICKED;
}

/* Returns the place of a chunk that could not be read, or the count if all could. The last is read
 * first: it has the thinnings, and knows which threads have exited. */
static size_t try_tally(tenure_reader *reader, const chunk_list *chunks,
                        const tenure_chunk_info *base, const selection *chosen,
                        process_tally *tally) {
    *tally = (process_tally){.chosen = chosen, .last = chunks->items[chunks->count - 1]};
    tenure_chunk *last = tenure_chunk_open(reader, tally->last);
    if (!last) {
        return chunks->count - 1;
    }
    plan(tally, chunks, base, last);
    note_process(tally, last);
    tenure_chunk_close(last);
    for (size_t i = 0; i < chunks->count; i++) {
        const tenure_chunk_info *info = chunks->items[i];
        if (info != tally->last && info != tally->peak && pick_of(&tally->line, i) == NOT_PICKED) {
            continue;
        }
        tenure_chunk *chunk = tenure_chunk_open(reader, info);
        if (!chunk) {
            return i;
        }
        count_chunk(tally, info, pick_of(&tally->line, i), chunk);
        tenure_chunk_close(chunk);
    }
    return chunks->count;
}

bool tally_process(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                   process_tally *tally) {
    chunk_range range = select_chunks(chosen, process);
    const tenure_chunk_info *base = tenure_process_chunk(process, range.first - 1);
    chunk_list chunks = {0};
    for (size_t i = range.first; i < range.end; i++) {
        APPEND(chunks) = tenure_process_chunk(process, i);
    }
    /* A running process may delete a picked chunk. A hole would look like a fall, so pick again. */
    size_t unreadable = 0;
    while (chunks.count > 0 &&
           (unreadable = try_tally(reader, &chunks, base, chosen, tally)) < chunks.count) {
        tally_free(tally);
        chunks.count--;
        memmove(chunks.items + unreadable, chunks.items + unreadable + 1,
                (chunks.count - unreadable) * sizeof(const tenure_chunk_info *));
    }
    free(chunks.items);
    return chunks.count > 0;
}

void tally_free(process_tally *tally) {
    for (size_t i = 0; i < tally->traces.count; i++) {
        free(tally->traces.items[i].trend);
        free(tally->traces.items[i].threads.items);
    }
    free(tally->traces.items);
    free(tally->heaps.items);
    free(tally->blocks.items);
    free(tally->tested_until_s);
    *tally = (process_tally){0};
}
