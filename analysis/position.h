/* Walking a trace function by function, inlined ones included. */
#pragma once

#include <tenure_reader.h>

typedef struct trace_position {
    const tenure_trace *trace;
    size_t frame;
    const tenure_location *location; /* NULL past the outermost frame */
} trace_position;

/* Both pass over tenure's own functions. */
trace_position trace_innermost(tenure_symbolizer *symbolizer, const tenure_trace *trace);
trace_position trace_caller(tenure_symbolizer *symbolizer, trace_position position);

/* The functions through which `site` allocates, from the innermost on. */
#define FOR_EACH_CALLEE(at, symbolizer, site)                                               \
    for (trace_position at = trace_innermost(symbolizer, (site).trace);                     \
         (at).location && ((at).frame != (site).frame || (at).location != (site).location); \
         (at) = trace_caller(symbolizer, at))

uint64_t position_address(trace_position position); /* 0 past the outermost frame */

const tenure_module *position_module(trace_position position);

const char *position_function(trace_position position); /* "[no stack]" past the outermost frame */

/* By name, module and source file, so that they compare across traces. */
int compare_site_functions(trace_position first, trace_position second);
