/* Functions that allocate on their caller's behalf, and so are never the site. */
#pragma once

#include "analysis/position.h"
#include "base/offline/dictionary.h"

typedef struct wrapper_filter {
    tenure_symbolizer *symbolizer;
    const char *const *extra_patterns; /* shell patterns, up to a NULL */
    dictionary learned;                /* the names of the program's own; starts empty */
    dictionary known;                  /* what each location is; starts empty */
} wrapper_filter;

/* Whether it is a well-known wrapper, one that the user named, or one that was added. */
bool is_wrapper(wrapper_filter *filter, trace_position position);
void add_wrapper(wrapper_filter *filter, const char *function);

/* The innermost function that is neither a wrapper nor a standard library's. If there is none, the
 * library's innermost, or else the outermost. A runtime's own code gives way to the script that it
 * works for. */
trace_position find_site(wrapper_filter *filter, const tenure_trace *trace);

void wrapper_filter_free(wrapper_filter *filter);
