/* Asking a runtime for its frames. */
#pragma once

#include "core/recorder.h"
#include "sampler/heap.h"

/* Call inside a hook, and give the result back to its pool. NULL if the heap has no callback, or
 * too many threads are in theirs. */
tenure_stack *walk_language_stack(const tenure_heap *heap);

/* At a safe point: completes the samples that this thread has taken since the last. */
void give_awaited_frames(void);

/* The heap itself, the one whose frames it borrows, or NULL. */
const tenure_heap *heap_with_frames_for(const tenure_heap *heap);
