/* What `tenure usage` says. */
#pragma once

#include "cli/view/json.h"

typedef struct usage_report {
    const view *source;
    uint64_t metrics; /* 0 for all that there are */
} usage_report;

bool has_usage(const view *source);
void write_text_usage(const usage_report *subject); /* only if it has some */
json_t *usage_json(const usage_report *subject);
