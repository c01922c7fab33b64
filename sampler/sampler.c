#include "sampler/sampler.h"

enum { UNCONFIGURED_MEMORY = 1 << 20 };

static void forget_names(sampler *self) {
    self->is_open = false;
    arena_clear(&self->memory);
    self->stacks = (stack_table){.memory = &self->memory};
    self->modules = (module_registry){.memory = &self->memory};
    self->threads = (thread_registry){.memory = &self->memory};
}

bool sampler_open(sampler *self, size_t capacity, uint64_t *filter) {
    if (!sampler_lock(self)) {
        return false;
    }
    forget_names(self);
    self->memory.limit = UNCONFIGURED_MEMORY;
    self->dropped_samples = 0;
    self->earliest_birth_ns = 0;
    self->totals = (sampler_totals){0};
    interval_reset(&self->control);
    bool opened = self->table.buckets || sample_table_init(&self->table, capacity, filter);
    self->is_open = opened;
    sampler_unlock(self);
    return opened;
}

void sampler_configure(sampler *self, uint64_t fixed_interval, double budget_percent,
                       size_t memory_limit) {
    if (sampler_lock(self)) {
        self->memory.limit = memory_limit;
        interval_configure(&self->control, fixed_interval, budget_percent);
        module_registry_pin(&self->modules);
        sampler_unlock(self);
    }
}

void sampler_close(sampler *self) {
    if (sampler_lock(self)) {
        sample_table_release_all(&self->table);
        forget_names(self);
        sampler_unlock(self);
    }
}

void sampler_close_after_fork(sampler *self) {
    self->lock = (timed_lock){0};
    sample_table_wipe(&self->table);
    forget_names(self);
}

static stack *take_stack(sampler *self, sampling_thread thread, const sampled_object *object) {
    stack_key *key = &self->scratch;
    key->heap_id = object->heap_id;
    unwind_stack(&self->rules, &self->modules, thread.stack, object->caller, key);
    stack *taken = stack_table_intern(&self->stacks, key);
    self->totals.lost_stacks += taken && key->depth == 0;
    self->totals.cut_stacks += key->is_cut && key->depth > 0;
    return taken;
}

static bool record(sampler *self, sampling_thread thread, const sampled_object *object,
                   int64_t now_ns) {
    now_ns = now_ns > self->earliest_birth_ns ? now_ns : self->earliest_birth_ns;
    self->earliest_birth_ns = now_ns;
    interval_count_sample(&self->control, now_ns);
    *thread.id = thread_registry_note(&self->threads, *thread.id, now_ns);
    sample_details details = {
        .size = object->size,
        .born_ns = now_ns,
        .heap_bytes_at_birth = self->table.live_bytes,
        .stack = take_stack(self, thread, object),
        .odds = object->odds,
        .thread_id = *thread.id,
    };
    if (!details.stack ||
        !sample_table_insert(&self->table, object->heap_id, object->address, &details)) {
        self->dropped_samples++;
        return false;
    }
    details.stack->used_at_ns = now_ns;
    details.stack->allocated_bytes += sample_weight(&details);
    details.stack->allocated_objects += 1.0 / details.odds.probability;
    self->totals.allocated_bytes[object->heap_id] += sample_weight(&details);

    if (self->table.count >= self->table.capacity) {
        interval_note_thinning(&self->control, sample_table_thin(&self->table), now_ns);
        return sample_table_contains(&self->table, object->heap_id, object->address);
    }
    return true;
}

bool sampler_record(sampler *self, sampling_thread thread, const sampled_object *object,
                    int64_t now_ns) {
    if (!sampler_lock(self)) {
        self->dropped_samples++;
        return false;
    }
    bool kept = self->is_open && record(self, thread, object, now_ns);
    sampler_unlock(self);
    return kept;
}

int64_t sampler_draw_line(sampler *self, int64_t now_ns) {
    int64_t line_ns = now_ns > self->earliest_birth_ns ? now_ns : self->earliest_birth_ns;
    self->earliest_birth_ns = line_ns + 1;
    return line_ns;
}

void sampler_release(sampler *self, uint16_t heap_id, uintptr_t address) {
    sample_table_release(&self->table, heap_id, address);
    /* If the lock is taken, the bit stays until it stops another free. */
    if (!sample_table_needs_bit(&self->table, address) && lock_try(&self->lock)) {
        sample_table_tidy_filter(&self->table, address);
        sampler_unlock(self);
    }
}

void sampler_move(sampler *self, uint16_t heap_id, uintptr_t from, uintptr_t to) {
    if (!sampler_lock(self)) {
        self->dropped_samples += sample_table_release(&self->table, heap_id, from);
        return;
    }
    sample_table_move(&self->table, heap_id, from, to);
    sampler_unlock(self);
}

void sampler_round_up(sampler *self, uint16_t heap_id, uintptr_t address, size_t size) {
    if (sampler_lock(self)) {
        stack *owner = NULL;
        double gain = sample_table_round_up(&self->table, heap_id, address, size, &owner);
        if (owner) {
            owner->allocated_bytes += gain;
            self->totals.allocated_bytes[heap_id] += gain;
        }
        sampler_unlock(self);
    }
}

void sampler_note_thread_exit(sampler *self, uint32_t thread_id) {
    if (sampler_lock(self)) {
        thread_registry_note_exit(&self->threads, thread_id);
        sampler_unlock(self);
    }
}
