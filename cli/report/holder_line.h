/* Who holds a site, as in "held by g_sessions → 160,000 × open_session". */
#pragma once

#include "analysis/reach.h"
#include "cli/terminal/line_writer.h"

/* A line of its own, unless the word "lost" or its absence says it all. `program` may be NULL. */
void put_holders(line_writer line, const site_reach *reach, const tenure_module *program,
                 bool is_whole);
