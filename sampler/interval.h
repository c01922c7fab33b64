/* Steers the mean sampling interval, so that samples cost no more than the budget.
 *
 * Each sample takes credits for its time from a bucket that refills at the affordable rate. The
 * interval starts at 0, "every allocation", and doubles whenever the bucket runs dry. It falls only
 * slowly: objects that were sampled sparsely, and are replaced while sampled densely, look like a
 * leak.
 *
 * Quiet contexts are sampled more finely, by a factor called the focus. Those extra samples have a
 * bucket of their own, so the busy contexts lose nothing to them. What it cannot hold spills into
 * the first, so they also gain what the quiet ones leave. */
#pragma once

#include "base/chance.h"
#include "sampler/sample.h"

typedef struct credit_bucket {
    double credits;
    double spent_since_relaxed;
    double gained_since_relaxed; /* from the other bucket */
} credit_bucket;

/* Times count from the start of the recording. */
typedef struct interval_control {
    _Atomic double interval;
    _Atomic double focus;  /* at least 1 */
    double fixed_interval; /* the user's; negative to follow the budget */
    double least_interval; /* below which the budget does not take even the finest */
    double full_rate;      /* credits a second, for a process that gets a core when it wants one */
    _Atomic double core_share;  /* of the time, in which this one gets it */
    _Atomic double budget_left; /* the part that chunks do not take */
    int64_t run_delay_ns;       /* at the last rotation; 0 before the first */
    credit_bucket usual, extra;
    int64_t updated_ns;
    int64_t relaxed_ns;
    interval_history history;
} interval_control;

/* Back to every allocation, under a default budget. */
void interval_reset(interval_control *control);

/* `fixed_interval` is as in tenure_options. Keeps the history. */
void interval_configure(interval_control *control, uint64_t fixed_interval, double budget_percent);

/* Call after that, before any sample. It has no effect on a fixed interval. */
void interval_set_least(interval_control *control, double interval);

/* Needs no lock. */
static inline interval_range interval_range_of(const interval_control *control) {
    double interval = control->interval;
    return (interval_range){interval / max(1, control->focus), interval};
}

/* `sample_ns` is how long a sample takes these days. An extra one was taken only for the focus. */
void interval_count_sample(interval_control *control, bool is_extra, int64_t sample_ns,
                           int64_t now_ns);

/* Leaves the samples what this chunk has not taken of the budget until the next. Needs no lock. */
void interval_note_chunk(interval_control *control, double cost_ns, int64_t until_next_ns);

interval_history interval_history_until(interval_control *control, int64_t now_ns);

/* The live samples were thinned as if they had been taken at `interval`. */
void interval_note_thinning(interval_control *control, double interval, int64_t now_ns);

/* A process that spends part of its time waiting for a core, on a busy machine or under a quota,
 * gets the budget only for the rest. Call at each rotation, before the next function. */
void interval_note_run_delay(interval_control *control, int64_t run_delay_ns, int64_t now_ns);

/* Lowers the interval if there is budget to spare. Call at each rotation. */
void interval_relax(interval_control *control, bool table_has_room, int64_t now_ns);

/* The same for the finest interval. Call just before, unless the samples have no contexts. */
void interval_sharpen(interval_control *control, bool table_has_room, int64_t now_ns);
