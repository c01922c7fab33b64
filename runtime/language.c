#include "runtime/language.h"

#include <errno.h>

#include "runtime/heaps.h"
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
           (heap = heap_with_id(sampler_heap_awaiting_frames(&recorder.sampler, this_thread.id)))) {
        tenure_stack *frames = walk_language_stack(heap);
        sampler_give_frames(&recorder.sampler, heap, this_thread.id, frames);
        language_stack_give_back(frames);
    }
    leave_hook();
}

static bool lock_names(const tenure_heap *heap) {
    if (!is_usable(heap) || recorder.phase == PHASE_OFF || !enter_hook()) {
        return false;
    }
    if (!sampler_lock(&recorder.sampler)) {
        leave_hook();
        return false;
    }
    return true;
}

static void unlock_names(void) {
    sampler_unlock(&recorder.sampler);
    leave_hook();
}

void tenure_module_unloaded(tenure_heap *heap, const char *file) {
    if (file && lock_names(heap)) {
        module_registry_unload_source(&recorder.sampler.modules, heap->id, file);
        unlock_names();
    }
}

void tenure_fiber_exited(tenure_heap *heap, uint64_t fiber) {
    if (lock_names(heap)) {
        thread_registry_note_fiber_exit(&recorder.sampler.threads, (fiber_key){heap->id, fiber});
        unlock_names();
    }
}
