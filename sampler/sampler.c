#include "sampler/sampler.h"

#include "base/chance.h"
#include "sampler/thinning.h"

enum { UNCONFIGURED_MEMORY = 1 << 20 };

#define MAPPINGS_SHARE_OF_BUDGET 0.25

static void forget_names(sampler *self) {
    self->is_open = false;
    arena_clear(&self->memory);
    self->stacks =
        (stack_table){.memory = &self->memory, .names = &self->names, .parts = {&self->memory, 0}};
    self->mappings = (mapping_index){.entries = ARENA_ARRAY(&self->memory, mapping_entry)};
    self->names = (name_table){.memory = &self->memory};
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
    self->surviving_bytes = 0;
    self->totals = (sampler_totals){0};
    interval_reset(&self->control);
    interval_reset(&self->mapping_control);
    bool opened = self->table.index.buckets || sample_table_init(&self->table, capacity, filter);
    self->is_open = opened;
    sampler_unlock(self);
    return opened;
}

void sampler_configure(sampler *self, uint64_t fixed_interval, double budget_percent,
                       size_t memory_limit) {
    if (sampler_lock(self)) {
        self->memory.limit = memory_limit;
        interval_configure(&self->control, fixed_interval, budget_percent);
        interval_configure(&self->mapping_control, fixed_interval,
                           budget_percent * MAPPINGS_SHARE_OF_BUDGET);
        module_registry_pin(&self->modules);
        sampler_unlock(self);
    }
}

void sampler_close(sampler *self) {
    if (sampler_lock(self)) {
        sample_table_clear(&self->table);
        forget_names(self);
        sampler_unlock(self);
    }
}

void sampler_close_after_fork(sampler *self) {
    self->lock = (timed_lock){0};
    sample_table_wipe(&self->table);
    forget_names(self);
}

void sampler_apply_language(sampler *self, const tenure_heap *heap, const tenure_stack *language,
                            uint32_t *thread_id) {
    int64_t now_ns = self->earliest_birth_ns;
    language_stack_merge(language, &self->modules, &self->names, now_ns, &self->scratch);
    if (language->has_fiber) {
        *thread_id = thread_registry_note_fiber(
            &self->threads, (fiber_key){heap->id, language->fiber}, language->fiber_name, now_ns);
    }
}

static void take_stack(sampler *self, known_stack *known, const sampled_object *object,
                       sample_details *details) {
    stack_key *key = &self->scratch;
    key->heap_id = object->heap->id;
    key->type_id = 0;
    if (!object->language || language_stack_wants_native(object->language)) {
        unwind_stack(&self->rules, &self->modules, known, object->caller, key);
    }
    if (object->language) {
        sampler_apply_language(self, object->heap, object->language, &details->thread_id);
    }
    details->stack = stack_table_intern(&self->stacks, key);
    self->totals.lost_stacks += details->stack && key->depth == 0;
    self->totals.cut_stacks += key->is_cut && key->depth > 0;
}

/* If this thread was frozen while a collection moved objects, its address may be stale, and the
 * next sweep must not be asked about it. */
static size_t insert_unless_stale(sampler *self, const sampled_object *object,
                                  const sample_details *details) {
    const tenure_heap *heap = object->heap;
    size_t slot = heap->is_open && heap->moves == object->moves_at_start
                      ? sample_table_insert(&self->table, heap, object->address, details)
                      : NO_SLOT;
    bool is_stale = heap->moves != object->moves_at_start &&
                    sample_table_kill(&self->table, slot, object->address);
    return is_stale ? NO_SLOT : slot;
}

static bool relate_to_mappings(sampler *self, const sampled_object *object, size_t slot) {
    tenure_heap *heap = object->heap;
    if (object->kind != SAMPLE_OBJECT) {
        return mapping_index_add(&self->mappings, &self->table,
                                 (mapping_entry){object->address, slot, heap});
    }
    if (!heap->options.parent &&
        mapping_index_note_object(&self->mappings, &self->table, object->address) &&
        !heap->lies_in_mappings) {
        heap->lies_in_mappings = true;
    }
    return true;
}

void sampler_add_to_totals(sampler *self, const sample_details *details, double size,
                           double objects) {
    stack *owner = details->stack;
    size /= details->odds.probability;
    objects /= details->odds.probability;
    owner->allocated_bytes = most(0, owner->allocated_bytes + size);
    owner->allocated_objects = most(0, owner->allocated_objects + objects);
    const sampled_thread *thread = thread_registry_find(&self->threads, details->thread_id);
    if (thread) {
        thread_parts_add(&self->stacks.parts, &owner->by_thread, &thread->facts, size, objects);
    }
}

void sampler_thin_if_full(sampler *self) {
    if (self->table.count >= self->table.capacity) {
        double interval = thin_samples(&self->table);
        interval_note_thinning(&self->control, interval, self->earliest_birth_ns);
        interval_note_thinning(&self->mapping_control, interval, self->earliest_birth_ns);
    }
}

static void note_survivors(sampler *self, tenure_heap *heap) {
    if (heap->collections_at_last_sample != heap->collections_finished) {
        heap->collections_at_last_sample = heap->collections_finished;
        sample_table_bury_dead(&self->table);
        self->surviving_bytes = self->table.collected_bytes;
    }
}

int64_t sampler_reportable_bytes(const sampler *self) {
    int64_t untested = self->table.collected_bytes - self->surviving_bytes;
    return self->table.live_bytes - (untested > 0 ? untested : 0);
}

static bool record(sampler *self, sampling_thread thread, const sampled_object *object,
                   int64_t now_ns) {
    now_ns = now_ns > self->earliest_birth_ns ? now_ns : self->earliest_birth_ns;
    self->earliest_birth_ns = now_ns;
    interval_count_sample(object->kind == SAMPLE_OBJECT ? &self->control : &self->mapping_control,
                          self->latest_sample_ns, now_ns);
    *thread.id = thread_registry_note(&self->threads, *thread.id, now_ns);
    note_survivors(self, object->heap);
    sample_details details = {
        .size = object->size,
        .born_ns = now_ns,
        .heap_bytes_at_birth = self->table.live_bytes,
        .odds = object->odds,
        .thread_id = *thread.id,
        .born_in_collection = object->heap->collections_begun,
        .kind = object->kind,
        .may_be_garbage = reports_only_survivors(object->heap),
    };
    take_stack(self, thread.stack, object, &details);
    size_t slot = details.stack ? insert_unless_stale(self, object, &details) : NO_SLOT;
    if (slot == NO_SLOT || !relate_to_mappings(self, object, slot)) {
        self->dropped_samples++;
        return false;
    }
    self->table.blocks[slot / SAMPLES_PER_BLOCK].awaiting_frames |=
        object->awaits_frames ? slot_bit(slot) : 0;
    details.stack->used_at_ns = now_ns;
    sampler_add_to_totals(self, &details, (double)details.size, 1);
    object->heap->allocated_bytes = object->heap->allocated_bytes + sample_weight(&details);

    sampler_thin_if_full(self);
    return *slot_address(&self->table, slot) != 0;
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

void sampler_note_thread_exit(sampler *self, uint32_t thread_id) {
    if (sampler_lock(self)) {
        thread_registry_note_exit(&self->threads, thread_id);
        sampler_unlock(self);
    }
}
