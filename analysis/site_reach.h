/* What one search says of each site. */
#pragma once

#include "analysis/reach.h"

/* One for each of the query's sites; all zero for those that the chunk's search has not seen. */
site_reach *reach_in_chunk(const reach_query *query, const tenure_chunk *chunk);

reach_kind kind_of_reach(const site_reach *site);
