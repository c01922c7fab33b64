/* The insides of the C, C++ and Rust standard libraries, with or without debug information. */
#pragma once

#include "analysis/position.h"

bool is_in_standard_library(trace_position position);

/* Whether it is the outermost frame of a whole native stack, such as `_start`. */
bool is_entry_point(trace_position position);

/* Whether it and all its callers only start the program or the thread, and so say nothing. */
bool is_only_start_up(tenure_symbolizer *symbolizer, trace_position position);
