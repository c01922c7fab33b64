/* Mappings and thread stacks, which are sampled at an interval of their own. */
#include <tenure_host.h>

#include "base/rounding.h"
#include "format/heap_names.h"
#include "runtime/hooks.h"
#include "sampler/amend.h"

static tenure_heap *_Atomic mapped_heaps[SAMPLE_THREAD_STACK + 1]; /* opened at the first need */

static void forget_range(address_range range) {
    if (recorder.phase == PHASE_OFF || range.start >= range.end ||
        (!mapped_heaps[SAMPLE_MAPPING] && !mapped_heaps[SAMPLE_THREAD_STACK])) {
        return;
    }
    bool is_cut = false;
    if (enter_hook()) {
        is_cut = sampler_unmap(range);
        leave_hook();
    }
    if (!is_cut && mapped_heaps[SAMPLE_MAPPING]) {
        sampler_drop_range(mapped_heaps[SAMPLE_MAPPING], range.start, range.end - range.start);
    }
}

static tenure_heap *heap_for(sample_kind kind) {
    if (!is_usable(mapped_heaps[kind]) && enter_hook()) {
        tenure_heap *heap =
            tenure_heap_open(kind == SAMPLE_MAPPING ? MAPPING_HEAP : STACK_HEAP, NULL);
        if (heap) {
            heap->is_mapped = heap->has_own_policy = true;
            mapped_heaps[kind] = heap;
        }
        leave_hook();
    }
    return mapped_heaps[kind];
}

static void offer_range(sample_kind kind, const void *object, size_t size, const void *caller) {
    if (recorder.phase == PHASE_OFF || size == 0) {
        return;
    }
    forget_range(range_at(object, size));
    tenure_heap *heap = heap_for(kind);
    join_recording();
    sampled_object offered = {.heap = heap,
                              .address = (uintptr_t)object,
                              .size = size,
                              .caller = (uintptr_t)caller,
                              .kind = kind};
    offered.odds = odds_within_interval(&this_thread.gap.random, 1, size, sampler_interval(kind));
    offer(offered, recorder_age_ns());
}

void tenure_record_mapping(const void *start, size_t size, const void *caller) {
    offer_range(SAMPLE_MAPPING, start, round_up(size, os_page_size()),
                CALLER_OR_RETURN_ADDRESS(caller));
}

void tenure_record_unmapping(const void *start, size_t size) {
    forget_range(range_at(start, round_up(size, os_page_size())));
}

/* The new thread may have freed its pthread_t by now, or be gone. The sample ends with the first
 * word of the thread's descriptor, which later tells whether libc has freed the stack. */
void tenure_record_thread(const void *thread, size_t stack_size, const void *caller) {
    uintptr_t descriptor = 0;
    if (recorder.phase == PHASE_OFF || this_thread.activity == IN_OWN_WORK ||
        !os_read_word(thread, &descriptor)) {
        return;
    }
    uintptr_t start = libc_stack_start(descriptor, stack_size);
    if (start < descriptor && libc_is_thread_descriptor(descriptor)) {
        offer_range(SAMPLE_THREAD_STACK, (const void *)start,
                    descriptor + sizeof descriptor - start, CALLER_OR_RETURN_ADDRESS(caller));
    }
}
