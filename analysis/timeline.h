/* The part of a run that is judged, and the few chunks that stand for it. docs/statistics.md gives
 * the method, in which times are fractions of that span. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <tenure_reader.h>

enum { MAX_PICKS = 20, FEWEST_PICKS = 8, SHORTEST_SPAN_S = 1 };

typedef struct chunk_point {
    double time_s;
    double live_bytes;
    double interval_integral;
    double untested_bytes, tested_until_s;
} chunk_point;

typedef struct run_history {
    const chunk_point *chunks; /* at least one, in order of time */
    size_t chunk_count;
    const tenure_thinning *thinnings; /* as the last chunk has them */
    size_t thinning_count;
    bool has_shut_down;
} run_history;

typedef struct timeline {
    int count;
    size_t chunk[MAX_PICKS]; /* the picks' places in the history; the last ends the span */
    double time_s[MAX_PICKS];
    double thinned_to[MAX_PICKS]; /* the strongest thinning after each pick; 0 if there is none */
    double span_s;
    int at_25, at_40, at_70, at_80, end;  /* the picks nearest to these percentages */
    double early_interval, late_interval; /* means before and after 40% */
    double interval;                      /* the larger of the two */
    bool can_be_judged;
} timeline;

timeline timeline_of(const run_history *run);

/* The size that its probability goes by. */
static inline double sampled_size(const tenure_sample *sample) {
    return (double)(sample->mapped_size ? sample->mapped_size : sample->size);
}

/* The sample's probability once the thinnings after `pick` are applied; 0 if they drop it. Without
 * this, a thinning would look like freeing. */
double timeline_probability(const timeline *line, int pick, const tenure_sample *sample);
