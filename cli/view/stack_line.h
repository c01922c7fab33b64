/* A stack as text. */
#pragma once

#include "analysis/wrappers.h"
#include "cli/terminal/line_writer.h"

/* Without what stands between the angle brackets of its templates. Free the result. */
char *brief_function_name(trace_position position);

/* With its file and line, or else its module unless that is the program. */
void put_function(line_writer *line, const char *gap, trace_position position,
                  const tenure_module *program, text_style style);

/* As many as fit. */
void put_callers(line_writer *line, tenure_symbolizer *symbolizer, trace_position position);

/* A line for each frame. */
void put_whole_stack(tenure_symbolizer *symbolizer, const tenure_trace *trace, size_t indent,
                     FILE *out);
