/* Whether a curve of bytes over time rises as a leak does, whatever the noise. */
#pragma once

#include "analysis/timeline.h"

typedef struct series {
    const timeline *line;
    double held[MAX_PICKS];
    const double *carried; /* as in a curve; NULL if what came and went is not known */
    double age_s;          /* by which it lags behind the program */
} series;

/* Its floor is the least value from each pick on, and a step is a rise of the floor. */
typedef struct shape {
    int from, until; /* picks; nothing came or went after the second */
    double rise;
    double later_share; /* of the rise, in the later half of that time */
    double deepest_fall;
    int step_count; /* of those that are not negligible, like the times below */
    double largest_step, second_step;
    double rising_s;      /* from the first step to the last */
    double longest_gap_s; /* between two steps */
    double quiet_s;       /* since the last step */
} shape;

shape shape_of(const series *subject, int from);

/* Whether it stays up, recurs, and is still going on. */
bool has_shape_of_leak(const series *subject, const shape *seen);

/* The net change squared, over the sum of the squared changes: the number of steps if they are
 * equal and all go one way, and about 1 for a random walk. */
double regularity(const series *subject, int from);

double peak_until(const double held[MAX_PICKS], int last);

/* From a peak after the warm-up. */
double deepest_fall(const series *subject);

/* How far it ends above all that it was before the middle baseline, if it has not been level for
 * long enough to show that the rise is over; else 0. */
double unsettled_rise(const series *subject);
