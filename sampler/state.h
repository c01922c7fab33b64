/* The sampler's state, which only sampler/ may include. */
#pragma once

#include "platform/lock.h"
#include "sampler/interval.h"
#include "sampler/mapping_index.h"
#include "stacks/language_stack.h"

/* All zero is a closed sampler. What is not atomic needs the lock. */
typedef struct sampler_state {
    timed_lock lock;
    bool is_open;
    _Atomic bool is_suspended;
    sample_table table;
    _Atomic uint64_t dropped_samples;
    uint64_t cut_stacks, lost_stacks; /* the latter for want of memory */
    _Atomic int64_t latest_sample_ns; /* how long it took */
    interval_control control;
    interval_control mapping_control; /* apart, so that large mappings do not starve the objects */
    context_table contexts;
    struct {
        int64_t time_ns;
        double integral, focus_integral;
    } at_last_tick;
    mapping_index mappings;
    arena memory;
    stack_table stacks;
    module_registry modules;
    thread_registry threads;
    name_table names;
    size_t waiting_stack_count;
    wait_sums evicted_waits;
    _Atomic int64_t surviving_bytes; /* the table's collected_bytes after the last collection */
    int64_t earliest_birth_ns;       /* for the next sample */
    stack_key scratch;
    uintptr_t stack_pointers[MAX_FRAMES]; /* of its native frames */
    rule_cache *rules;
} sampler_state;

extern sampler_state sampler;

static inline bool sampler_lock(void) {
    return lock_acquire(&sampler.lock, LOCK_SAMPLER);
}

static inline void sampler_unlock(void) {
    lock_release(&sampler.lock);
}

/* For long work under the lock: lets a waiting thread in. False if the lock is then lost. */
static inline bool sampler_give_way(void) {
    lock_hand_over(&sampler.lock);
    return sampler_lock();
}

/* Merges the language's frames into the scratch stack, and takes its fiber for the thread. */
void sampler_apply_language(const tenure_heap *heap, const tenure_stack *language,
                            const uintptr_t *stack_pointers, uint32_t *thread_id);

/* Adds amounts, which can be negative, to the totals of a sample's stack and thread. */
void sampler_add_to_totals(const sample_details *details, double size, double objects);

/* A stack goes by the one of its samples' contexts that has been sampled most thinly. */
void sampler_note_context(stack *owner, context_id context);

void sampler_thin_if_full(void);
