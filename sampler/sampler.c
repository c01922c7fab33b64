#include "sampler/sampler.h"

#include "base/chance.h"
#include "platform/process.h"
#include "sampler/sample_table.h"
#include "sampler/state.h"

enum { UNCONFIGURED_MEMORY = 1 << 20 };

#define MAPPINGS_SHARE_OF_BUDGET 0.25

sampler_state sampler;
_Alignas(ARCH_MIN_PAGE_SIZE) uint64_t tenure_filter[TENURE_FILTER_WORDS];

static void forget_names(void) {
    sampler.is_open = false;
    arena_clear(&sampler.memory);
    sampler.stacks = (stack_table){
        .memory = &sampler.memory, .names = &sampler.names, .parts = {&sampler.memory, 0}};
    sampler.mappings = (mapping_index){.entries = ARENA_ARRAY(&sampler.memory, mapping_entry)};
    sampler.names = (name_table){.memory = &sampler.memory};
    sampler.modules =
        (module_registry){.memory = &sampler.memory, .generated = {.memory = &sampler.memory}};
    sampler.threads = (thread_registry){.memory = &sampler.memory};
}

static void note_death(const sample_details *details) {
    if (details->context != NO_CONTEXT) {
        context_note_death(&sampler.contexts, details->context,
                           interval_range_of(&sampler.control));
    }
}

bool sampler_open(rule_cache *rules) {
    if (!sampler_lock()) {
        return false;
    }
    forget_names();
    sampler.rules = rules;
    sampler.memory.limit = UNCONFIGURED_MEMORY;
    sampler.dropped_samples = sampler.cut_stacks = sampler.lost_stacks =
        sampler.waiting_stack_count = 0;
    sampler.surviving_bytes = sampler.earliest_birth_ns = 0;
    sampler.evicted_waits = (wait_sums){0};
    interval_reset(&sampler.control);
    interval_reset(&sampler.mapping_control);
    contexts_clear(&sampler.contexts);
    sampler.at_last_tick = (__typeof__(sampler.at_last_tick)){0};
    sampler.table.note_death = note_death;
    for (int id = 0; heap_with_id(id); id++) {
        heap_with_id(id)->allocated_bytes = 0;
    }
    bool opened = sampler.is_open =
        sampler.table.index.buckets ||
        sample_table_init(&sampler.table, MAX_LIVE_SAMPLES, tenure_filter);
    sampler_unlock();
    return opened;
}

void sampler_configure(const tenure_options *options, size_t memory_cap) {
    if (sampler_lock()) {
        sampler.memory.limit = memory_cap;
        interval_configure(&sampler.control, options->interval, options->budget_percent);
        interval_configure(&sampler.mapping_control, options->interval,
                           options->budget_percent * MAPPINGS_SHARE_OF_BUDGET);
        module_registry_pin(&sampler.modules);
        sampler_unlock();
    }
}

void sampler_set_least_interval(double interval) {
    if (sampler_lock()) {
        interval_set_least(&sampler.control, interval);
        sampler_unlock();
    }
}

void sampler_close(void) {
    if (sampler_lock()) {
        sample_table_clear(&sampler.table);
        forget_names();
        sampler_unlock();
    }
}

uint64_t sampler_close_after_fork(void) {
    uint64_t live_bytes = (uint64_t)sampler.table.live_bytes;
    sampler.lock = (timed_lock){0};
    sample_table_wipe(&sampler.table);
    forget_names();
    return live_bytes;
}

void sampler_suspend(bool is_suspended) {
    sampler.is_suspended = is_suspended;
}

bool sampler_is_free_within(int64_t timeout_ns) {
    return lock_is_free_within(&sampler.lock, timeout_ns);
}

address_range sampler_table_memory(int number) {
    const address_range tables[SAMPLER_TABLES] = {
        range_at(&sampler, sizeof sampler), range_at(tenure_filter, sizeof tenure_filter),
        range_at(sampler.table.index.buckets, sampler.table.mapped_size)};
    return tables[number];
}

const arena *sampler_arena(void) {
    return &sampler.memory;
}

static interval_control *control_for(sample_kind kind) {
    return kind == SAMPLE_OBJECT ? &sampler.control : &sampler.mapping_control;
}

void sampler_apply_language(const tenure_heap *heap, const tenure_stack *language,
                            const uintptr_t *stack_pointers, uint32_t *thread_id) {
    assert(lock_is_held(LOCK_SAMPLER));
    int64_t now_ns = sampler.earliest_birth_ns;
    language_stack_merge(language, &sampler.modules, &sampler.names, now_ns, stack_pointers,
                         &sampler.scratch);
    if (language->has_fiber) {
        *thread_id = thread_registry_note_fiber(
            &sampler.threads, (fiber_key){heap->id, language->fiber}, language->fiber_name, now_ns);
    }
}

static void take_stack(known_stack *known, const sampled_object *object, sample_details *details) {
    stack_key *key = &sampler.scratch;
    key->heap_id = object->heap->id;
    key->type_id = 0;
    if (!object->language || language_stack_wants_native(object->language)) {
        unwind_stack(sampler.rules, &sampler.modules, known, object->caller, key,
                     object->language ? sampler.stack_pointers : NULL);
    }
    if (object->language) {
        sampler_apply_language(object->heap, object->language, sampler.stack_pointers,
                               &details->thread_id);
    }
    details->stack = stack_table_intern(&sampler.stacks, key);
    sampler.lost_stacks += details->stack && key->depth == 0;
    sampler.cut_stacks += key->is_cut && key->depth > 0;
}

/* If this thread was frozen while a collection moved objects, its address may be stale, and the
 * next sweep must not be asked about it. */
static size_t insert_unless_stale(const sampled_object *object, const sample_details *details) {
    const tenure_heap *heap = object->heap;
    size_t slot = heap->is_open && heap->moves == object->moves_at_start
                      ? sample_table_insert(&sampler.table, heap, object->address, details)
                      : NO_SLOT;
    if (slot != NO_SLOT && details->context != NO_CONTEXT) {
        context_note_sample(&sampler.contexts, details->context,
                            interval_range_of(&sampler.control));
    }
    bool is_stale = heap->moves != object->moves_at_start &&
                    sample_table_kill(&sampler.table, slot, object->address);
    return is_stale ? NO_SLOT : slot;
}

static bool relate_to_mappings(const sampled_object *object, size_t slot) {
    tenure_heap *heap = object->heap;
    if (object->kind != SAMPLE_OBJECT) {
        return mapping_index_add(&sampler.mappings, &sampler.table,
                                 (mapping_entry){object->address, slot, heap});
    }
    if (!heap->options.parent &&
        mapping_index_note_object(&sampler.mappings, &sampler.table, object->address) &&
        !heap->lies_in_mappings) {
        heap->lies_in_mappings = true;
    }
    return true;
}

void sampler_add_to_totals(const sample_details *details, double size, double objects) {
    assert(lock_is_held(LOCK_SAMPLER));
    stack *owner = details->stack;
    size /= details->odds.probability;
    objects /= details->odds.probability;
    owner->allocated_bytes = max(0, owner->allocated_bytes + size);
    owner->allocated_objects = max(0, owner->allocated_objects + objects);
    const sampled_thread *thread = thread_registry_find(&sampler.threads, details->thread_id);
    if (thread) {
        thread_parts_add(&sampler.stacks.parts, &owner->by_thread, &thread->facts, size, objects);
    }
}

void sampler_note_context(stack *owner, context_id context) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (owner->allocated_objects == 0 ||
        (context != owner->context && context_excess(&sampler.contexts, context) >
                                          context_excess(&sampler.contexts, owner->context))) {
        owner->context = context;
    }
}

void sampler_thin_if_full(void) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (sampler.table.count >= sampler.table.capacity) {
        double interval = thin_samples(&sampler.table);
        interval_note_thinning(&sampler.control, interval, sampler.earliest_birth_ns);
        interval_note_thinning(&sampler.mapping_control, interval, sampler.earliest_birth_ns);
    }
}

static void note_survivors(tenure_heap *heap) {
    if (heap->collections_at_last_sample != heap->collections_finished) {
        heap->collections_at_last_sample = heap->collections_finished;
        sample_table_reap_dead(&sampler.table);
        sampler.surviving_bytes = sampler.table.collected_bytes;
    }
}

int64_t sampler_reportable_bytes(void) {
    int64_t untested = sampler.table.collected_bytes - sampler.surviving_bytes;
    return sampler.table.live_bytes - (untested > 0 ? untested : 0);
}

static bool record(sampling_thread thread, const sampled_object *object, int64_t now_ns) {
    now_ns = now_ns > sampler.earliest_birth_ns ? now_ns : sampler.earliest_birth_ns;
    sampler.earliest_birth_ns = now_ns;
    interval_control *control = control_for(object->kind);
    bool is_extra =
        control->focus > 1 &&
        object->odds.ticket >= sampling_probability((double)object->size, control->interval);
    interval_count_sample(control, is_extra, sampler.latest_sample_ns, now_ns);
    *thread.id = thread_registry_note(&sampler.threads, *thread.id, now_ns);
    note_survivors(object->heap);
    sample_details details = {
        .size = object->size,
        .born_ns = now_ns,
        .heap_bytes_at_birth = sampler.table.live_bytes,
        .odds = object->odds,
        .thread_id = *thread.id,
        .born_in_collection = object->heap->collections_begun,
        .context = object->context,
        .kind = (uint8_t)object->kind,
        .may_be_garbage = reports_only_survivors(object->heap),
    };
    take_stack(thread.stack, object, &details);
    size_t slot = details.stack ? insert_unless_stale(object, &details) : NO_SLOT;
    if (slot == NO_SLOT || !relate_to_mappings(object, slot)) {
        sampler.dropped_samples++;
        return false;
    }
    sampler.table.blocks[slot / SAMPLES_PER_BLOCK].awaiting_frames |=
        object->awaits_frames ? slot_bit(slot) : 0;
    details.stack->used_at_ns = now_ns;
    sampler_note_context(details.stack, details.context);
    sampler_add_to_totals(&details, (double)details.size, 1);
    object->heap->allocated_bytes = object->heap->allocated_bytes + sample_weight(&details);

    sampler_thin_if_full();
    return *slot_address(&sampler.table, slot) != 0;
}

bool sampler_record(sampling_thread thread, const sampled_object *object, int64_t now_ns) {
    if (!sampler_lock()) {
        sampler.dropped_samples++;
        return false;
    }
    bool kept = sampler.is_open && !sampler.is_suspended && record(thread, object, now_ns);
    sampler_unlock();
    return kept;
}

bool sampler_is_empty(void) {
    return sampler.table.count == 0;
}

void sampler_note_dropped_sample(void) {
    sampler.dropped_samples++;
}

/* The rate */

double sampler_interval(sample_kind kind) {
    return control_for(kind)->interval;
}

double sampler_finest_interval(void) {
    return interval_range_of(&sampler.control).finest;
}

void sampler_thin_to_context(sampled_object *candidate, uintptr_t stack_pointer) {
    interval_range range = interval_range_of(&sampler.control);
    candidate->context = context_of(candidate->caller, stack_pointer, candidate->size);
    double interval = context_interval(&sampler.contexts, candidate->context, range);
    if (interval > range.finest) {
        candidate->odds = odds_thinned(candidate->odds, candidate->size, interval);
    }
}

double sampler_core_share(void) {
    return sampler.control.core_share;
}

void sampler_note_sample_cost(int64_t cost_ns) {
    atomic_store_explicit(&sampler.latest_sample_ns, cost_ns, memory_order_relaxed);
}

void sampler_note_chunk_cost(double cost_ns, int64_t until_next_ns) {
    interval_note_chunk(&sampler.control, cost_ns, until_next_ns);
}

static void advance_contexts(int64_t now_ns) {
    const interval_history *history = &sampler.control.history;
    double elapsed_s = (double)(now_ns - sampler.at_last_tick.time_ns) / NS_PER_S;
    if (elapsed_s > 0) {
        double mean = (history->integral - sampler.at_last_tick.integral) / elapsed_s;
        double gain = (history->focus_integral - sampler.at_last_tick.focus_integral) / elapsed_s;
        contexts_advance(&sampler.contexts, (interval_range){mean - gain, mean}, elapsed_s,
                         (double)now_ns / NS_PER_S);
        sampler.at_last_tick =
            (__typeof__(sampler.at_last_tick)){now_ns, history->integral, history->focus_integral};
    }
}

void sampler_tick(int64_t now_ns) {
    int64_t run_delay_ns = process_own_run_delay_ns();
    bool is_locked = sampler_lock();
    /* Each test is a system call, so others get the lock in between. */
    for (uintptr_t at = 0;
         is_locked && mapping_index_test_next_stack(&sampler.mappings, &sampler.table, &at);) {
        is_locked = sampler_give_way();
    }
    if (is_locked) {
        sample_table_reap_dead(&sampler.table);
        bool table_has_room = sampler.table.count < sampler.table.capacity / 2;
        interval_note_run_delay(&sampler.control, run_delay_ns, now_ns);
        advance_contexts(now_ns);
        /* A context's extra samples are few, so they need less room. A thinning leaves a quarter.
         */
        interval_sharpen(&sampler.control, sampler.table.count < sampler.table.capacity * 7 / 8,
                         now_ns);
        interval_relax(&sampler.control, table_has_room, now_ns);
        interval_relax(&sampler.mapping_control, table_has_room, now_ns);
        sampler_unlock();
    }
}
