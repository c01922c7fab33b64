/* What `tenure usage` says. */
#pragma once

#include "analysis/usage.h"
#include "cli/view/json.h"

typedef struct usage_report {
    const view *source;
    uint64_t metrics;               /* 0 for all that there are */
    LIST(usage_findings) processes; /* those that have snapshots, in order of start */
    warning_list warnings;
} usage_report;

usage_report usage_report_open(view *source, uint64_t metrics);
void usage_report_close(usage_report *subject);

void write_text_usage(const usage_report *subject); /* only if it has a process */
json_t *usage_json(const usage_report *subject);

/* Whole bytes, or a real number; null for NaN. */
json_t *metric_json(int metric, double value);
