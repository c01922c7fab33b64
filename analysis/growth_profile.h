/* A process's functions and stacks, with how much each has, has allocated, and grows. */
#pragma once

#include "analysis/profile.h"
#include "analysis/sites.h"

typedef enum figure {
    FIGURE_LIVE,    /* bytes; or samples, if they have no weights */
    FIGURE_GROWING, /* the part of that in the stacks by which a growing site grows */
    FIGURE_RATE,    /* of those stacks */
    FIGURE_ALLOCATED,
    FIGURES
} figure;

/* The profiles count a wrapper as the site that calls it. */
typedef struct folded_wrapper {
    trace_position wrapper, site;
    double amount; /* live and allocated, only to rank by */
} folded_wrapper;

/* The profiles are given the same traces in the same order, so their functions and stacks line up.
 * Do not sort them. */
typedef struct growth_profile {
    const tenure_chunk_info *chunk; /* of the live figures: the last, or before a shutdown */
    profile of[FIGURES];
    double live_parts[RESIDENT_PARTS]; /* the live total by kind of heap, resident or not */
    LIST(folded_wrapper *) folded;     /* the largest first */
    dictionary folded_by_locations;
} growth_profile;

growth_profile find_growth_profile(tenure_reader *reader, const process_findings *findings,
                                   const selection *chosen, wrapper_filter *wrappers);
void growth_profile_free(growth_profile *sums);
