/* Stacks that pass through a runtime's generated code, or that end where Go calls C. */
#pragma once

#include "analysis/position.h"

typedef enum jit_runtime { JIT_UNKNOWN, JIT_NODE, JIT_JVM, JIT_DOTNET } jit_runtime;

/* A runtime's stubs and standard library, and its native code that calls a script. */
bool is_runtime_library(trace_position position);

/* If `native` is a runtime's own code that allocates for a script, the frame with which the
 * script's part of the stack begins. Otherwise `native`. */
trace_position find_script_caller(tenure_symbolizer *symbolizer, trace_position native);

typedef enum missing_names {
    NAMES_COMPLETE,
    NAMES_UNLISTED,    /* no perf map has the code */
    NAMES_INTERPRETED, /* the stack has the interpreter in place of the function that it runs */
} missing_names;

/* What keeps the stack from showing the script's innermost function. */
missing_names find_missing_names(tenure_symbolizer *symbolizer, const tenure_trace *trace);

jit_runtime runtime_of(const tenure_trace *trace, const tenure_module *program);

/* Go calls C on another stack, so the Go functions that did are missing. */
bool ends_at_cgo(tenure_symbolizer *symbolizer, const tenure_trace *trace);
