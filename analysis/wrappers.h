/* Functions that allocate on their caller's behalf, and so are never the site. */
#pragma once

#include "analysis/position.h"
#include "base/offline/dictionary.h"

typedef struct wrapper_filter {
    tenure_symbolizer *symbolizer;
    const char *const *extra_patterns; /* shell patterns, up to a NULL */
    dictionary known;                  /* whether each location is one; starts empty */
} wrapper_filter;

/* C++'s or Rust's, by its source file. */
bool is_in_standard_library(const tenure_location *location);

/* The innermost function that is not a wrapper, or the outermost if all are. */
trace_position find_site(wrapper_filter *filter, const tenure_trace *trace);

void wrapper_filter_free(wrapper_filter *filter);
