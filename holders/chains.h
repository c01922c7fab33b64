/* Turns the tree of shortest paths into the chains of the answer. Chains share their holders. From
 * its third object on, a run of objects of one size and type is one holder, and so is all that lies
 * between a long chain's head and its tail. */
#pragma once

#include "holders/search.h"

/* For each target that is held. Takes time in proportion to the queue, however long the chains. */
void build_chains(tenure_search *search);
