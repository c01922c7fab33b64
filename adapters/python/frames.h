/* A thread's Python frames. A thread may read its own wherever it allocates, with or without the
 * GIL, since only it changes them. */
#pragma once

#include "adapters/python/objects.h"

/* These give NULL when there is no more. */
const void *innermost_frame(const void *thread);
const void *calling_frame(const void *frame);

/* NULL for a frame that is half built, or only marks a call from C. */
const py_object *code_of(const void *frame);

/* The heap's walk_stack. */
void push_python_frames(void *unused, tenure_stack *stack);
