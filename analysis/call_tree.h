/* Stacks merged from their outermost frame in, as a flame graph draws them. */
#pragma once

#include "analysis/growth_profile.h"

typedef struct call_node {
    const profile_function *function; /* NULL for the root, and for a sum of small callees */
    size_t depth;
    double amounts[FIGURES];
} call_node;

/* Each node comes before its callees. Free the items. */
typedef LIST(call_node) call_tree;

/* Has the stacks with some of that figure. If they make more than `most_nodes`, the smallest
 * callees of each function are summed. Stacks that are cut start under a node of their own. */
call_tree merge_stacks(const growth_profile *sums, figure by, size_t most_nodes);
