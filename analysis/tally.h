/* Reads the few chunks that matter, and sums their samples by trace. Memory is one chunk and this
 * table, however long the run was. */
#pragma once

#include "analysis/estimate.h"
#include "analysis/missed_frees.h"
#include "analysis/selection.h"
#include "analysis/trend.h"
#include "base/offline/memory.h"

typedef struct thread_share {
    const tenure_thread *thread;
    double bytes;
} thread_share;

typedef LIST(thread_share) thread_shares;

typedef struct trace_tally {
    const tenure_trace *trace;
    trend *trend;         /* NULL if no picked chunk has a sample of it */
    estimate live;        /* in the last chunk */
    estimate at_span_end; /* before any shutdown */
    double at_peak;       /* in the chunk with the most live bytes */
    double allocated_bytes;
    double excess;           /* as in a trend */
    double collection_bytes; /* the sum of weight times collections survived, in the last chunk */
    thread_shares threads;   /* of the samples in those first two chunks */
} trace_tally;

typedef LIST(tenure_heap_total) heap_totals;

bool has_python_objects(const heap_totals *heaps);

typedef struct process_tally {
    const selection *chosen;
    double start_s; /* of the selected range, from which the timeline counts */
    const tenure_chunk_info *last, *span_end, *peak;
    const tenure_module *program;
    heap_totals heaps;      /* in the last chunk */
    double *tested_until_s; /* for each of them, at the pick that was read last */
    timeline line;
    const tenure_chunk_info *picks[MAX_PICKS];
    LIST(trace_tally) traces; /* by the trace's index; `trace` is NULL for those not met */
    placed_samples blocks;    /* malloc's, in the last chunk; their sites are not filled in */
} process_tally;

/* False if none of the selected chunks can be read. A least age changes the sizes, but no trend: it
 * would make every warm-up look like a late rise. */
bool tally_process(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                   process_tally *tally);
void tally_free(process_tally *tally);

const tenure_chunk_info *last_chunk_before_shutdown(const tenure_process *process);

/* Whether a report on only those chunks, at least one, would give verdicts. */
bool can_be_judged_between(const tenure_process *process, chunk_range range);

/* Threads that have one name, and are all running or all gone, count as one. */
void add_thread_share(thread_shares *shares, thread_share more);
