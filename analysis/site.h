/* One row of a report: the stacks of one function that behave alike. */
#pragma once

#include "analysis/change.h"
#include "analysis/generated_code.h"
#include "analysis/reach.h"
#include "analysis/residence.h"
#include "analysis/tally.h"

typedef struct site_trace {
    const tenure_trace *trace;
    double growth_rate; /* its part of a growing site's, by how much it rose; else 0 */
} site_trace;

/* After an attach: how a site's rise stands to the memory from before. */
typedef enum older_standing {
    OLDER_NO_DOUBT,
    OLDER_MATCHED,  /* its verdict holds since it rises by as much as the whole heap */
    OLDER_REPLACED, /* that memory fell by as much, so it has no verdict */
    OLDER_UNTOLD,   /* it may or may not be taking that over, so it has no verdict */
    OLDER_STANDINGS
} older_standing;

/* What a site is said to replace, if that is the memory from before an attach. */
#define OLDER_MEMORY_NAME "[older memory]"

typedef struct site {
    /* In the trace with the most of its growth or its size; has no location if that is empty. */
    trace_position position;
    verdict verdict;
    trace_position replaces; /* the site whose memory it is taking over; all zero if none */
    trace_position replaced_caller;
    older_standing beside_older;

    sized_estimate live;
    sized_estimate before_shutdown;
    double interval; /* its own mean, for estimate_range */
    double smallest_visible_leak;
    bool was_emptied_by_shutdown;
    double peak_bytes, allocated_bytes;

    change changes[BASELINES];
    size_sums net_sizes[BASELINES]; /* of those changes, so negative if it shrank */
    double piece_bytes;             /* if it rises by what may be a pool's large pieces; else 0 */
    bool has_missed_frees; /* so its size is too high, and it has no verdict and loses nothing */
    bool may_be_merged;    /* it has several calls, which only debug information tells apart */

    /* With either, its stack does not show the code to blame. */
    missing_names missing_names;
    bool ends_at_cgo;

    bool is_collected, is_nested; /* its heap is, or is carved from another */
    resident_part part;
    double mean_collections; /* that its live bytes have survived */
    thread_shares threads;   /* the one with the most bytes first */
    site_reach reach;
    trace_position lost_position; /* in the trace that has lost the most; all zero if none has */
    bool is_suppressed;
    LIST(site_trace) traces;
} site;

static inline const char *site_name(const site *subject) {
    return position_function(subject->position);
}

/* What it had before a shutdown emptied it, or else has at the end. */
static inline const sized_estimate *site_size(const site *subject) {
    return subject->was_emptied_by_shutdown ? &subject->before_shutdown : &subject->live;
}

static inline bool is_growing(const site *subject) {
    return subject->verdict.kind == VERDICT_GROWING;
}

static inline bool is_replacing(const site *subject) {
    return subject->replaces.trace != NULL;
}

/* Whether it has lost memory that counts. */
static inline bool is_losing(const site *subject) {
    return subject->reach.lost_bytes > 0 && !subject->is_suppressed;
}
