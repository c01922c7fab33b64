/* Splits one function's stacks into sites, where its callers behave differently. A leak must
 * neither hide behind a big healthy caller, nor vanish by being spread over many stacks. */
#pragma once

#include "analysis/verdict.h"

enum { MAX_SEPARATE_GROUPS = 4, MAX_SITES_PER_FUNCTION = MAX_SEPARATE_GROUPS + 1 };

typedef struct branch {
    const trend *trend;
    const void *const *callers; /* equal for the same function; innermost first */
    size_t depth;
    void *owner; /* for the caller's use */
    size_t site; /* the result */

    /* If it is several stacks that differ only inside wrappers, such as a container's block and its
     * elements. Each may grow in a shape that their sum does not have. */
    const trend *const *parts;
    size_t part_count;
} branch;

/* Call first: the others need the branches in this order. */
void sort_branches(branch *branches, size_t count);

/* How many of the caller tree's nodes could pass as growing by chance. */
size_t count_candidates(const branch *branches, size_t count, const timeline *line);

/* Sets each branch's site, and returns how many sites there are. */
size_t group_branches(branch *branches, size_t count, const judge *rules,
                      verdict verdicts[MAX_SITES_PER_FUNCTION]);
