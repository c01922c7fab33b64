/* Functions that allocate on their caller's behalf, and so are never the site. */
#pragma once

#include <tenure_reader.h>

#include "base/offline/dictionary.h"

/* A place in a trace, inlined functions included. */
typedef struct trace_position {
    const tenure_trace *trace;
    size_t frame;
    const tenure_location *location; /* NULL past the outermost frame */
} trace_position;

typedef struct wrapper_filter {
    tenure_symbolizer *symbolizer;
    const char *const *extra_patterns; /* shell patterns, up to a NULL */
    dictionary known;                  /* whether each location is one; starts empty */
} wrapper_filter;

/* Both pass over tenure's own functions. */
trace_position trace_innermost(tenure_symbolizer *symbolizer, const tenure_trace *trace);
trace_position trace_caller(tenure_symbolizer *symbolizer, trace_position position);

const tenure_module *position_module(trace_position position);

const char *position_function(trace_position position); /* "[no stack]" past the outermost frame */

/* By name, module and source file, so that they compare across traces. */
int compare_site_functions(trace_position first, trace_position second);

/* C++'s or Rust's, by its source file. */
bool is_in_standard_library(const tenure_location *location);

/* The innermost function that is not a wrapper, or the outermost if all are. */
trace_position find_site(wrapper_filter *filter, const tenure_trace *trace);

void wrapper_filter_free(wrapper_filter *filter);
