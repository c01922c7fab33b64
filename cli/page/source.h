/* The lines of source code around a frame. */
#pragma once

#include <jansson.h>

#include "analysis/wrappers.h"

/* NULL unless a file with the module's build id names the source, and nothing suggests that it is
 * not the one that was built. So a script's frames, which have no build id, get none. */
json_t *source_excerpt(const tenure_process *process, trace_position position);
