#include "sampler/amend.h"

/* Frees */

static void bury_if_free(sampler *self) {
    if (lock_try(&self->lock)) {
        sample_table_bury_dead(&self->table);
        sampler_unlock(self);
    }
}

void sampler_release_range(sampler *self, const tenure_heap *heap, uintptr_t start, size_t size) {
    if (sample_table_kill_range(&self->table, heap, start, size)) {
        bury_if_free(self);
    }
}

void sampler_release(sampler *self, tenure_heap *heap, uintptr_t address) {
    if (heap->unindexed_moves && lock_try(&self->lock)) {
        sample_table_index_moves(&self->table, heap);
        sampler_unlock(self);
    }
    if (heap->unindexed_moves) {
        sampler_release_range(self, heap, address, 1);
    } else if (sample_table_kill(&self->table, sample_table_find(&self->table, heap, address),
                                 address)) {
        bury_if_free(self);
    }
}

bool sampler_unmap(sampler *self, address_range range) {
    if (!sampler_lock(self)) {
        return false;
    }
    self->dropped_samples += mapping_index_cut(&self->mappings, &self->table, range);
    sample_table_bury_dead(&self->table);
    sampler_thin_if_full(self);
    sampler_unlock(self);
    return true;
}

/* Changes to one sample */

static size_t find_under_lock(sampler *self, tenure_heap *heap, uintptr_t address) {
    size_t slot = sample_table_find(&self->table, heap, address);
    if (slot == NO_SLOT && heap->unindexed_moves) {
        sample_table_index_moves(&self->table, heap);
        slot = sample_table_find(&self->table, heap, address);
    }
    return slot;
}

void sampler_move(sampler *self, tenure_heap *heap, uintptr_t from, uintptr_t to) {
    if (!sampler_lock(self)) {
        self->dropped_samples += sample_table_kill_range(&self->table, heap, from, 1);
        return;
    }
    size_t slot = find_under_lock(self, heap, from);
    if (slot != NO_SLOT) {
        sample_table_kill(&self->table, sample_table_find(&self->table, heap, to), to);
        sample_table_move(&self->table, slot, from, to);
    }
    sampler_unlock(self);
}

void sampler_round_up(sampler *self, tenure_heap *heap, uintptr_t address, size_t size) {
    if (!sampler_lock(self)) {
        return;
    }
    size_t slot = find_under_lock(self, heap, address);
    const sample_details *details = slot != NO_SLOT ? slot_details(&self->table, slot) : NULL;
    if (details && size > details->size) {
        double gain = (double)(size - details->size) / details->odds.probability;
        sampler_add_to_totals(self, details, (double)(size - details->size), 0);
        heap->allocated_bytes = heap->allocated_bytes + gain;
        sample_table_reweigh(&self->table, slot, size, details->odds.probability);
    }
    sampler_unlock(self);
}

/* Moves a sample, and its share of the totals, to the stack that is in the sampler's scratch. */
static void restack(sampler *self, sample_details *details, uint32_t thread_id) {
    stack *from = details->stack;
    stack *to = stack_table_intern(&self->stacks, &self->scratch);
    if (!to || (to->depth == 0 && from->depth > 0)) {
        self->totals.lost_stacks++; /* it keeps what it had */
        return;
    }
    sampler_add_to_totals(self, details, -(double)details->size, -1);
    to->used_at_ns = self->earliest_birth_ns;
    details->stack = to;
    details->thread_id = thread_id;
    sampler_add_to_totals(self, details, (double)details->size, 1);
}

void sampler_set_type(sampler *self, tenure_heap *heap, uintptr_t address, const char *type) {
    if (!sampler_lock(self)) {
        return;
    }
    size_t slot = find_under_lock(self, heap, address);
    if (slot != NO_SLOT) {
        sample_details *details = slot_details(&self->table, slot);
        stack_copy_key(details->stack, &self->scratch);
        self->scratch.type_id = name_table_intern(&self->names, type, true);
        restack(self, details, details->thread_id);
    }
    sampler_unlock(self);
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

int sampler_heap_awaiting_frames(sampler *self, uint32_t thread_id) {
    if (!sampler_lock(self)) {
        return -1;
    }
    sample_table_bury_dead(&self->table);
    size_t slot = self->is_open ? next_awaiting(&self->table, 0, thread_id) : NO_SLOT;
    int heap_id = slot == NO_SLOT || !*slot_address(&self->table, slot)
                      ? -1
                      : slot_details(&self->table, slot)->stack->heap_id;
    sampler_unlock(self);
    return heap_id;
}

void sampler_give_frames(sampler *self, const tenure_heap *heap, uint32_t thread_id,
                         const tenure_stack *language) {
    if (!sampler_lock(self)) {
        return;
    }
    sample_table *table = &self->table;
    for (size_t slot = 0; (slot = next_awaiting(table, slot, thread_id)) != NO_SLOT; slot++) {
        sample_block *block = &table->blocks[slot / SAMPLES_PER_BLOCK];
        sample_details *details = slot_details(table, slot);
        if (block->heap_ids[slot % SAMPLES_PER_BLOCK] != heap->id) {
            continue;
        }
        block->awaiting_frames &= ~slot_bit(slot);
        if (language && *slot_address(table, slot)) {
            uint32_t fiber_id = thread_id;
            stack_copy_key(details->stack, &self->scratch);
            sampler_apply_language(self, heap, language, &fiber_id);
            restack(self, details, fiber_id);
        }
    }
    sampler_unlock(self);
}
