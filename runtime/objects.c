/* What the host says about an object after its allocation. */
#include "core/recorder.h"
#include "sampler/amend.h"

void tenure_record_free(tenure_heap *heap, const void *object) {
    if (heap) {
        uint8_t activity = this_thread.activity;
        this_thread.activity = IN_HOOK;
        sampler_release(heap, (uintptr_t)object);
        this_thread.activity = activity;
    }
}

void tenure_free_range(tenure_heap *heap, const void *start, size_t size) {
    if (heap) {
        uint8_t activity = this_thread.activity;
        this_thread.activity = IN_HOOK;
        sampler_release_range(heap, (uintptr_t)start, size);
        this_thread.activity = activity;
    }
}

void tenure_move(tenure_heap *heap, const void *object, const void *new_address) {
    if (object == new_address || !sampler_may_hold(heap, object)) {
        return;
    }
    if (!new_address) {
        tenure_record_free(heap, object);
    } else if (enter_hook()) {
        sampler_move(heap, (uintptr_t)object, (uintptr_t)new_address);
        leave_hook();
    } else {
        sampler_drop_range(heap, (uintptr_t)object, 1);
    }
}

void tenure_round_up(tenure_heap *heap, const void *object, size_t usable_size) {
    if (sampler_may_hold(heap, object) && enter_hook()) {
        sampler_round_up(heap, (uintptr_t)object, usable_size);
        leave_hook();
    }
}

void tenure_set_type(tenure_heap *heap, const void *object, const char *type) {
    if (type && *type && sampler_may_hold(heap, object) && enter_hook()) {
        sampler_set_type(heap, (uintptr_t)object, type);
        leave_hook();
    }
}
