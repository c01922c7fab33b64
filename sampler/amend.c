#include "sampler/amend.h"

#include "sampler/state.h"

/* Frees */

static void reap_if_free(void) {
    if (lock_try(&sampler.lock, LOCK_SAMPLER)) {
        sample_table_reap_dead(&sampler.table);
        sampler_unlock();
    }
}

void sampler_release_range(const tenure_heap *heap, uintptr_t start, size_t size) {
    if (sample_table_kill_range(&sampler.table, heap, start, size)) {
        reap_if_free();
    }
}

void sampler_release(tenure_heap *heap, uintptr_t address) {
    if (heap->unindexed_moves && lock_try(&sampler.lock, LOCK_SAMPLER)) {
        sample_table_index_moves(&sampler.table, heap);
        sampler_unlock();
    }
    if (heap->unindexed_moves) {
        sampler_release_range(heap, address, 1);
    } else if (sample_table_kill(&sampler.table, sample_table_find(&sampler.table, heap, address),
                                 address)) {
        reap_if_free();
    }
}

void sampler_drop_range(const tenure_heap *heap, uintptr_t start, size_t size) {
    sampler.dropped_samples += sample_table_kill_range(&sampler.table, heap, start, size);
}

bool sampler_may_hold(const tenure_heap *heap, const void *object) {
    return heap && object &&
           (heap->unindexed_moves ||
            (tenure_maybe_sampled(object) &&
             sample_table_find(&sampler.table, heap, (uintptr_t)object) != NO_SLOT));
}

bool sampler_unmap(address_range range) {
    if (!sampler_lock()) {
        return false;
    }
    sampler.dropped_samples += mapping_index_cut(&sampler.mappings, &sampler.table, range);
    sample_table_reap_dead(&sampler.table);
    sampler_thin_if_full();
    sampler_unlock();
    return true;
}

/* Changes to one sample */

static size_t find_under_lock(tenure_heap *heap, uintptr_t address) {
    size_t slot = sample_table_find(&sampler.table, heap, address);
    if (slot == NO_SLOT && heap->unindexed_moves) {
        sample_table_index_moves(&sampler.table, heap);
        slot = sample_table_find(&sampler.table, heap, address);
    }
    return slot;
}

void sampler_move(tenure_heap *heap, uintptr_t from, uintptr_t to) {
    if (!sampler_lock()) {
        sampler_drop_range(heap, from, 1);
        return;
    }
    size_t slot = find_under_lock(heap, from);
    if (slot != NO_SLOT) {
        sample_table_kill(&sampler.table, sample_table_find(&sampler.table, heap, to), to);
        sample_table_move(&sampler.table, slot, from, to);
    }
    sampler_unlock();
}

void sampler_round_up(tenure_heap *heap, uintptr_t address, size_t size) {
    if (!sampler_lock()) {
        return;
    }
    size_t slot = find_under_lock(heap, address);
    const sample_details *details = slot != NO_SLOT ? slot_details(&sampler.table, slot) : NULL;
    if (details && size > details->size) {
        double gain = (double)(size - details->size) / details->odds.probability;
        sampler_add_to_totals(details, (double)(size - details->size), 0);
        heap->allocated_bytes = heap->allocated_bytes + gain;
        sample_table_reweigh(&sampler.table, slot, size, details->odds.probability);
    }
    sampler_unlock();
}

/* Moves a sample, and its share of the totals, to the stack that is in the sampler's scratch. */
static void restack(sample_details *details, uint32_t thread_id) {
    stack *from = details->stack;
    stack *to = stack_table_intern(&sampler.stacks, &sampler.scratch);
    if (!to || (to->depth == 0 && from->depth > 0)) {
        sampler.lost_stacks++; /* it keeps what it had */
        return;
    }
    sampler_add_to_totals(details, -(double)details->size, -1);
    to->used_at_ns = sampler.earliest_birth_ns;
    sampler_note_context(to, details->context);
    details->stack = to;
    details->thread_id = thread_id;
    sampler_add_to_totals(details, (double)details->size, 1);
}

void sampler_set_type(tenure_heap *heap, uintptr_t address, const char *type) {
    if (!sampler_lock()) {
        return;
    }
    size_t slot = find_under_lock(heap, address);
    if (slot != NO_SLOT) {
        sample_details *details = slot_details(&sampler.table, slot);
        stack_copy_key(details->stack, &sampler.scratch);
        sampler.scratch.type_id = name_table_intern(&sampler.names, type, true);
        restack(details, details->thread_id);
    }
    sampler_unlock();
}

void sampler_set_frames(tenure_heap *heap, uintptr_t address, const tenure_stack *language) {
    if (!sampler_lock()) {
        return;
    }
    size_t slot = find_under_lock(heap, address);
    if (slot != NO_SLOT) {
        sample_details *details = slot_details(&sampler.table, slot);
        uint32_t thread_id = details->thread_id;
        stack_copy_key(details->stack, &sampler.scratch);
        sampler_apply_language(heap, language, NULL, &thread_id);
        restack(details, thread_id);
    }
    sampler_unlock();
}

/* Threads, fibers and source files that end */

void sampler_note_thread_exit(uint32_t thread_id) {
    if (sampler_lock()) {
        thread_registry_note_exit(&sampler.threads, thread_id);
        sampler_unlock();
    }
}

void sampler_note_fiber_exit(const tenure_heap *heap, uint64_t fiber) {
    if (sampler_lock()) {
        thread_registry_note_fiber_exit(&sampler.threads, (fiber_key){heap->id, fiber});
        sampler_unlock();
    }
}

void sampler_note_unloading(const tenure_heap *heap, const char *file) {
    if (sampler_lock()) {
        module_registry_unload_source(&sampler.modules, heap->id, file);
        sampler_unlock();
    }
}

/* Frames that come at a safe point */

/* The first slot from `slot` on with a sample of the thread that awaits its frames. */
static size_t next_awaiting(const sample_table *table, size_t slot, uint32_t thread_id) {
    while (slot < table->used_blocks * SAMPLES_PER_BLOCK) {
        uint64_t ahead =
            table->blocks[slot / SAMPLES_PER_BLOCK].awaiting_frames >> slot % SAMPLES_PER_BLOCK;
        if (ahead & 1 && slot_details(table, slot)->thread_id == thread_id) {
            return slot;
        }
        slot += ahead ? 1 : SAMPLES_PER_BLOCK - slot % SAMPLES_PER_BLOCK;
    }
    return NO_SLOT;
}

int sampler_heap_awaiting_frames(uint32_t thread_id) {
    if (!sampler_lock()) {
        return -1;
    }
    sample_table_reap_dead(&sampler.table);
    size_t slot = sampler.is_open && !sampler.is_suspended
                      ? next_awaiting(&sampler.table, 0, thread_id)
                      : NO_SLOT;
    int heap_id = slot == NO_SLOT || !*slot_address(&sampler.table, slot)
                      ? -1
                      : slot_details(&sampler.table, slot)->stack->heap_id;
    sampler_unlock();
    return heap_id;
}

void sampler_give_frames(const tenure_heap *heap, uint32_t thread_id,
                         const tenure_stack *language) {
    if (!sampler_lock()) {
        return;
    }
    sample_table *table = &sampler.table;
    for (size_t slot = 0; (slot = next_awaiting(table, slot, thread_id)) != NO_SLOT; slot++) {
        sample_block *block = &table->blocks[slot / SAMPLES_PER_BLOCK];
        sample_details *details = slot_details(table, slot);
        if (block->heap_ids[slot % SAMPLES_PER_BLOCK] != heap->id) {
            continue;
        }
        block->awaiting_frames &= ~slot_bit(slot);
        if (language && *slot_address(table, slot)) {
            uint32_t fiber_id = thread_id;
            stack_copy_key(details->stack, &sampler.scratch);
            sampler_apply_language(heap, language, NULL, &fiber_id);
            restack(details, fiber_id);
        }
    }
    sampler_unlock();
}
