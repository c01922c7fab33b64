/* A root that points into the middle of a list is mostly a stale word, or a cursor. The shortest
 * path would put the rest of the list down to it, and so hide the root that holds the whole. */
#pragma once

#include "holders/search.h"

bool are_of_one_kind(const tenure_search *search, uintptr_t first, uintptr_t second);

/* Hangs each such object from the like one that points at it. The queue is then still a tree, but a
 * holder can come after what it holds. */
void join_runs(tenure_search *search);
