/* Which native frames are CPython's own, and so say nothing beside the script's. */
#pragma once

#include <tenure_reader.h>

/* Takes them out of a stack that has a script's frames too. Returns whether the interpreter made
 * the allocation itself, and not an extension or a foreign function. */
bool hide_python_interpreter(tenure_frame *frames, size_t *depth);
