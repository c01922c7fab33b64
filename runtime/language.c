#include "runtime/language.h"

#include <errno.h>

#include "sampler/amend.h"

tenure_stack *walk_language_stack(const tenure_heap *heap) {
    void (*walk)(void *, tenure_stack *) = heap->is_open ? heap->options.walk_stack : NULL;
    tenure_stack *frames = walk ? language_stack_take(&recorder.language_stacks) : NULL;
    if (frames) {
        int saved_errno = errno;
        walk(heap->options.context, frames);
        errno = saved_errno;
    }
    return frames;
}

void give_awaited_frames(void) {
    if (!this_thread.awaits_frames || !enter_hook()) {
        return;
    }
    this_thread.awaits_frames = false;
    const tenure_heap *heap = NULL;
    while (this_thread.epoch == recorder.epoch &&
           (heap = heap_with_id(sampler_heap_awaiting_frames(this_thread.id)))) {
        tenure_stack *frames = walk_language_stack(heap);
        sampler_give_frames(heap, this_thread.id, frames);
        language_stack_give_back(frames);
    }
    leave_hook();
}

void tenure_module_unloaded(tenure_heap *heap, const char *file) {
    if (file && is_usable(heap) && recorder.phase != PHASE_OFF && enter_hook()) {
        sampler_note_unloading(heap, file);
        leave_hook();
    }
}

void tenure_fiber_exited(tenure_heap *heap, uint64_t fiber) {
    if (is_usable(heap) && recorder.phase != PHASE_OFF && enter_hook()) {
        sampler_note_fiber_exit(heap, fiber);
        leave_hook();
    }
}
