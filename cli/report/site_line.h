/* A site in the text report: its function, its place, its callers and what is special about it. */
#pragma once

#include "cli/report/report.h"

/* The cursor is at column `indent`. Keeps within `width` more, going on to further lines for the
 * marks, and for up to `caller_lines` of callers. */
void put_site(const report *subject, const process_findings *findings, const site *each,
              size_t indent, size_t width, int caller_lines, FILE *out);
