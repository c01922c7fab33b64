#include "runtime/language.h"

#include <errno.h>

#include "sampler/amend.h"

static const tenure_heap *_Atomic lender_to_all;

void tenure_heap_borrow_frames(tenure_heap *heap, tenure_heap *runtime) {
    *(heap ? &heap->lender : &lender_to_all) = runtime;
}

const tenure_heap *heap_with_frames_for(const tenure_heap *heap) {
    const tenure_heap *lender = heap->lender ? heap->lender : lender_to_all;
    const tenure_heap *owner = heap->options.walk_stack ? heap : lender;
    return is_usable(owner) && owner->options.walk_stack ? owner : NULL;
}

tenure_stack *walk_language_stack(const tenure_heap *heap) {
    const tenure_heap *owner = heap_with_frames_for(heap);
    void (*walk)(void *, tenure_stack *) = owner ? owner->options.walk_stack : NULL;
    tenure_stack *frames = walk ? language_stack_take(&recorder.language_stacks) : NULL;
    if (frames) {
        int saved_errno = errno;
        if (owner != heap) {
            tenure_stack_push_native(frames);
        }
        walk(owner->options.context, frames);
        errno = saved_errno;
    }
    return frames;
}

void tenure_set_site(tenure_heap *heap, const void *object, const char *name) {
    if (name && sampler_may_hold(heap, object) && enter_hook()) {
        tenure_stack *frames = language_stack_take(&recorder.language_stacks);
        if (tenure_stack_push(frames, name, NULL, 0)) {
            sampler_set_frames(heap, (uintptr_t)object, frames);
        }
        language_stack_give_back(frames);
        leave_hook();
    }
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
