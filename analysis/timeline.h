/* The part of a run that is judged, and the few chunks that stand for it. docs/statistics.md gives
 * the method, in which times are fractions of that span. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <tenure_reader.h>

enum { MAX_PICKS = 20, MIN_PICKS = 8, SHORTEST_SPAN_S = 1 };

/* The share of a run, at its end, that a shutdown may take. */
#define PERHAPS_SHUTDOWN 0.15

/* A rise is measured from each of these to the end, in this order. The first is past most warm-ups,
 * the second sees a slow leak's few steps, and the third a leak that began late. */
typedef enum baseline { FROM_MIDDLE, FROM_EARLY, FROM_LATE, BASELINES } baseline;

typedef struct chunk_point {
    double time_s;
    double live_bytes;
    double interval_integral;
    double untested_bytes, tested_until_s;
    double allocated_bytes, cpu_s; /* since the start; NaN if unknown */
    double resident_bytes;
    double abridged_interval;
    bool is_in_exit;
    double focus_integral;
} chunk_point;

typedef enum run_ending {
    RUN_GOES_ON,
    RUN_WAS_CUT, /* perhaps in the middle of a shutdown */
    RUN_SHUT_DOWN
} run_ending;

typedef struct run_history {
    const chunk_point *chunks; /* at least one, in order of time */
    size_t chunk_count;
    const tenure_thinning *thinnings; /* as the last chunk has them */
    size_t thinning_count;
    run_ending ending;
} run_history;

/* The mean intervals over a stretch of time: of the quietest sites, and of busy ones. */
typedef struct interval_means {
    double finest, coarsest;
    double seconds;
} interval_means;

/* A site's own mean, at most. `excess` is in byte-seconds over the finest interval. It is known
 * only for the whole run, so all of it may have come in this stretch. */
double mean_interval_of_site(interval_means means, double excess);

/* The stretch from a baseline to the end of the span. */
typedef struct window {
    int from;                    /* the pick */
    interval_means earlier, own; /* before it and within it */
} window;

typedef struct timeline {
    int count;
    size_t chunk[MAX_PICKS]; /* the picks' places in the history; the last ends the span */
    double time_s[MAX_PICKS];
    double abridged_interval;     /* the largest of any pick, to which all are thinned */
    double thinned_to[MAX_PICKS]; /* that, or a stronger thinning after the pick; 0 for neither */
    double span_s;
    double idle_s;  /* after the span, in which the process did next to nothing */
    bool is_asleep; /* in that time it did not even serve a trickle */
    int end;
    window windows[BASELINES];
    double interval; /* the larger mean of busy sites, before or after the middle baseline */
    bool can_be_judged;
} timeline;

timeline timeline_of(const run_history *run);

/* As the timeline's `interval`, for a site with that excess. */
double interval_of_site(const timeline *line, double excess);

/* The place of the last chunk before any shutdown. */
size_t chunk_before_shutdown(const run_history *run);

int pick_nearest(const timeline *line, double time_s);

/* The size that its probability goes by. */
static inline double sampled_size(const tenure_sample *sample) {
    return (double)(sample->mapped_size ? sample->mapped_size : sample->size);
}

/* The sample's probability once the thinnings after `pick` are applied; 0 if they drop it. Without
 * this, a thinning would look like freeing. */
double timeline_probability(const timeline *line, int pick, const tenure_sample *sample);
