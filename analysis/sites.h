/* What a report says about one process: its sites, each with its size and its verdict. */
#pragma once

#include "analysis/reach.h"
#include "analysis/residence.h"
#include "analysis/suppressions.h"
#include "analysis/tally.h"
#include "analysis/verdict.h"
#include "analysis/wrappers.h"

typedef struct site_trace {
    const tenure_trace *trace;
    double growth_rate; /* its part of a growing site's, by how much it rose; else 0 */
} site_trace;

typedef struct site {
    trace_position position; /* in its heaviest trace; has no location if that is empty */
    verdict verdict;
    sized_estimate live;
    sized_estimate before_shutdown;
    bool was_emptied_by_shutdown;
    double peak_bytes, allocated_bytes;
    bool is_collected, is_nested; /* its heap is, or is carved from another */
    resident_part part;
    double mean_collections; /* that its live bytes have survived */
    thread_shares threads;   /* the one with the most bytes first */
    site_reach reach;
    trace_position lost_position; /* in the trace that has lost the most; all zero if none has */
    bool is_suppressed;
    LIST(site_trace) traces;
} site;

typedef struct process_findings {
    const tenure_process *process;
    const tenure_chunk_info *last, *span_end, *peak;
    const tenure_module *program;
    heap_totals heaps;
    heap_reach *searches;   /* one for each heap */
    double lost_bytes;      /* but for nested heaps and suppressed sites */
    double allocated_bytes; /* but for nested and mapped heaps */
    resident_findings resident;
    bool could_be_judged;
    double judged_from_s; /* the rise that a verdict tests runs from here to `span_end` */
    double interval;      /* for estimate_range */
    double smallest_visible_leak;
    double growth_rate; /* of all growing sites */
    LIST(site) sites;   /* the growing ones by rate, and then the others by live bytes */
} process_findings;

/* False if none of the selected chunks can be read. Suppressed traces are sites of their own. */
bool find_sites(tenure_reader *reader, const tenure_process *process, const selection *chosen,
                wrapper_filter *wrappers, const suppressions *suppressed,
                process_findings *findings);
void findings_free(process_findings *findings);

/* Of its growing sites or its resident memory, whichever is faster. */
double process_growth(const process_findings *findings);

static inline const tenure_heap_total *heap_of(const process_findings *findings,
                                               const tenure_trace *trace) {
    return ITEM_OR_NULL(findings->heaps, trace->heap_index);
}

const char *site_name(const site *subject);

/* What it had before a shutdown emptied it, or else has at the end. */
const sized_estimate *site_size(const site *subject);
