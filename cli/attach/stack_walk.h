/* Walks the stack of a stopped thread, by its modules' unwind data. */
#pragma once

#include "cli/attach/target.h"
#include "platform/tracing/borrowed_thread.h"

typedef struct stack_walker stack_walker;

/* For the modules that the target has now. NULL on failure, which may be closed too. */
stack_walker *walker_open(target *self);
void walker_close(stack_walker *walker);

/* From the innermost frame, until `visit` returns false. `address` is within the instruction that
 * runs or calls. */
typedef bool frame_visitor(void *context, uintptr_t address, bool is_below_signal);
void walk_frames(stack_walker *walker, const borrowed_thread *thread, frame_visitor *visit,
                 void *context);
