/* A pool takes memory in large pieces and hands it out unseen. Each piece is charged to whichever
 * caller found the pool empty, and that is seldom the one that leaks. */
#pragma once

#include "analysis/site.h"

/* The size of the pieces, if the site rises and may be a pool's; else 0. */
double pool_piece_bytes(const site *subject, tenure_symbolizer *symbolizer);
