/* The lines above a process's sites: how it ended, where its memory is, and its heaps. */
#pragma once

#include "cli/report/report.h"

void put_heading(const report *subject, const process_findings *findings, FILE *out);
