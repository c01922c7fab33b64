/* Who holds a site, as in "held by g_sessions → 160,000 × open_session". */
#pragma once

#include "analysis/findings.h"
#include "cli/terminal/line_writer.h"

/* False if the word "lost", or its absence, says it all. */
static inline bool has_holders_to_show(const site_reach *reach) {
    return searched_bytes(reach) > 0 && (reach->kind != SITE_LOST || reach->root);
}

void put_holders(line_writer line, const site_reach *reach, const process_findings *findings,
                 bool is_whole);
