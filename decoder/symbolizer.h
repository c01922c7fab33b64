/* What the commands ask of a symbolizer, beyond tenure_reader.h. */
#pragma once

#include <tenure_reader.h>

/* The next three return text that lasts as long as the symbolizer. */

/* The function's name with its parameters, where its symbol has them. */
const char *location_signature(tenure_symbolizer *symbolizer, const tenure_location *location);

/* The same for what the frame calls in another module, such as "calloc". NULL if unknown. */
const char *callee_signature(tenure_symbolizer *symbolizer, const tenure_frame *frame);

/* For a native frame that has a module and no line: why, in words that follow the module's path. */
const char *why_no_line(tenure_symbolizer *symbolizer, const tenure_frame *frame);

/* Whether the module's file, or its debug file, defines the function. */
bool module_defines(tenure_symbolizer *symbolizer, const tenure_module *module, const char *symbol);
