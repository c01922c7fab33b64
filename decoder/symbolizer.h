/* What the commands ask of a symbolizer, beyond tenure_reader.h. */
#pragma once

#include <tenure_reader.h>

/* Whether the module's file, or its debug file, defines the function. */
bool module_defines(tenure_symbolizer *symbolizer, const tenure_module *module, const char *symbol);
