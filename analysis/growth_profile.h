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

/* The profiles are given the same traces in the same order, so their functions and stacks line up.
 * Do not sort them. */
typedef struct growth_profile {
    const tenure_chunk_info *chunk; /* of the live figures: the last, or before a shutdown */
    profile of[FIGURES];
} growth_profile;

growth_profile find_growth_profile(tenure_reader *reader, const process_findings *findings,
                                   const selection *chosen, wrapper_filter *wrappers);
void growth_profile_free(growth_profile *sums);
