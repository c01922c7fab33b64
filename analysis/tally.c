#include "analysis/tally.h"

#include <math.h>

enum { NOT_PICKED = -1 };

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
    while (tally->traces.count <= trace->index) {
        APPEND(tally->traces) = (trace_tally){0};
    }
    tally->traces.items[trace->index].trace = trace;
    return &tally->traces.items[trace->index];
}

static void count_sample(process_tally *tally, const tenure_chunk_info *info, int pick,
                         const tenure_sample *sample) {
    trace_tally *sums = tally_of(tally, sample->trace);
    double size = (double)sample->size;
    if (pick != NOT_PICKED) {
        sums->trend = sums->trend ? sums->trend : NEW(trend);
        trend_add_sample(sums->trend, &tally->line, pick, sample);
    }
    if (info == tally->last) {
        estimate_add_sample(&sums->live, size, sample->probability);
    }
    if (info == tally->span_end) {
        estimate_add_sample(&sums->at_span_end, size, sample->probability);
    }
    if (info == tally->peak) {
        sums->at_peak += size / sample->probability;
    }
    if (sample->thread && (info == tally->last || info == tally->span_end)) {
        add_thread_share(&sums->threads,
                         (thread_share){sample->thread, size / sample->probability});
    }
}

static void count_chunk(process_tally *tally, const tenure_chunk_info *info, int pick,
                        const tenure_chunk *chunk) {
    const tenure_trace_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_total(chunk, i)); i++) {
        trace_tally *sums = tally_of(tally, total->trace);
        sums->allocated_bytes = fmax(sums->allocated_bytes, (double)total->allocated_bytes);
    }
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        count_sample(tally, info, pick, sample);
    }
}

typedef LIST(const tenure_chunk_info *) chunk_list;

static void plan(process_tally *tally, const chunk_list *chunks, const tenure_chunk *last) {
    LIST(tenure_thinning) thinnings = {0};
    for (size_t i = 0; tenure_chunk_thinning(last, i); i++) {
        APPEND(thinnings) = *tenure_chunk_thinning(last, i);
    }
    chunk_point *points = allocate(chunks->count, sizeof *points);
    tally->peak = tally->last;
    for (size_t i = 0; i < chunks->count; i++) {
        const tenure_chunk_info *info = chunks->items[i];
        points[i] = (chunk_point){info->time_s, (double)info->live_bytes, info->interval_integral};
        tally->peak = info->live_bytes > tally->peak->live_bytes ? info : tally->peak;
    }
    tally->line =
        timeline_of(&(run_history){points, chunks->count, thinnings.items, thinnings.count,
                                   .has_shut_down = tally->last->end != TENURE_END_NONE});
    tally->span_end = chunks->items[tally->line.chunk[tally->line.end]];
    free(points);
    free(thinnings.items);
}

static void note_process(process_tally *tally, const tenure_chunk *last) {
    tally->program = tenure_chunk_program(last);
    const tenure_heap_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_heap(last, i)); i++) {
        tally->has_only_malloc = i == 0 && strcmp(total->heap, "malloc") == 0;
        tally->allocated_bytes += (double)total->allocated_bytes;
    }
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
static size_t try_tally(tenure_reader *reader, const chunk_list *chunks, process_tally *tally) {
    *tally = (process_tally){.last = chunks->items[chunks->count - 1]};
    for (size_t i = chunks->count; i-- > 0;) {
        const tenure_chunk_info *info = chunks->items[i];
        if (info != tally->last && info != tally->peak && pick_of(&tally->line, i) == NOT_PICKED) {
            continue;
        }
        tenure_chunk *chunk = tenure_chunk_open(reader, info);
        if (!chunk) {
            return i;
        }
        if (info == tally->last) {
            plan(tally, chunks, chunk);
            note_process(tally, chunk);
        }
        count_chunk(tally, info, pick_of(&tally->line, i), chunk);
        tenure_chunk_close(chunk);
    }
    return chunks->count;
}

bool tally_process(tenure_reader *reader, const tenure_process *process, process_tally *tally) {
    chunk_list chunks = {0};
    for (size_t i = 0; i < process->chunk_count; i++) {
        APPEND(chunks) = tenure_process_chunk(process, i);
    }
    /* A running process may delete a picked chunk. A hole would look like a fall, so pick again. */
    size_t unreadable = 0;
    while (chunks.count > 0 && (unreadable = try_tally(reader, &chunks, tally)) < chunks.count) {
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
    *tally = (process_tally){0};
}
