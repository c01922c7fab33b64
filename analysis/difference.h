/* What has changed between two sets of weights, by the name of each site, so that builds compare.
 */
#pragma once

#include "analysis/weights.h"
#include "analysis/wrappers.h"

enum { BEFORE, AFTER, SIDES };

typedef struct site_change {
    trace_position position; /* on the later side, if it is on both */
    estimate sums[SIDES];
    double change;
    double margin; /* the change that sampling alone could make */
    bool is_beyond_noise;
} site_change;

/* All zero is empty. */
typedef struct difference {
    LIST(site_change) sites; /* once judged: those beyond noise first, each kind by its size */
    double intervals[SIDES];
} difference;

void difference_add(difference *changes, int side, const process_weights *weights, measure by,
                    wrapper_filter *wrappers);
void difference_judge(difference *changes);
