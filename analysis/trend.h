/* All that a verdict needs to know about a set of stacks. Trends add up. All zero is an empty one.
 */
#pragma once

#include "analysis/timeline.h"

/* Leaving out the young samples strips short-lived objects and sawteeth, and shows the floor. */
enum { AGES = 6 };
extern const double age_fractions[AGES];

/* Sums over samples of weight w and size s. */
typedef struct sample_sums {
    double bytes;    /* of w */
    double squares;  /* of w²: the variance, if the program makes its objects at random */
    double variance; /* of w(w - s): that of the sampling alone */
} sample_sums;

/* The samples at the end of the span that have reached a curve's age since a baseline. */
typedef struct arrivals {
    sample_sums now;
    sample_sums if_earlier; /* with one factor w as it would have been before the baseline */
} arrivals;

/* Live bytes over time, of the samples that are at least a certain age. */
typedef struct curve {
    double held[MAX_PICKS];
    double carried[MAX_PICKS]; /* the part that was as old at the pick before */
    sample_sums at_baseline[BASELINES], at_end;
    arrivals came[BASELINES];
} curve;

/* Sums of w, w ln s and w ln² s, which give the typical size of an object and its spread. */
typedef struct size_sums {
    double bytes, logs, squared_logs;
} size_sums;

typedef struct trend {
    curve at_age[AGES];
    double newborn[MAX_PICKS]; /* the bytes that were allocated just before the pick */
    size_sums sizes_at_baseline[BASELINES], sizes_at_end;
    double excess;  /* the largest of its stacks': see mean_interval_of_site */
    bool is_mapped; /* so a sample can grow, as its pages are touched */
} trend;

/* Set the excess first. */
void trend_add_sample(trend *total, const timeline *line, int pick, const tenure_sample *sample,
                      bool by_own_policy);
void trend_add(trend *total, const trend *part, const timeline *line);

void size_sums_add(size_sums *total, size_sums part, double factor);
double mean_log_size(size_sums sizes);
double log_size_spread(size_sums sizes); /* the standard deviation */

/* The net change of its live bytes since the baseline. */
double trend_rise(const trend *total, const timeline *line, baseline since);
