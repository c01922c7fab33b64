/* Everything that taking a sample touches, behind one lock. The budget bounds the rate of samples,
 * so the lock is rarely held; no free waits for it, nor any allocation that is not sampled. */
#pragma once

#include "platform/lock.h"
#include "sampler/interval.h"
#include "sampler/mapping_index.h"
#include "stacks/language_stack.h"
#include "stacks/thread_registry.h"

typedef struct sampler_totals {
    uint64_t cut_stacks;
    uint64_t lost_stacks; /* for want of memory */
} sampler_totals;

/* All zero is a closed sampler. Times count from the start of the recording. */
typedef struct sampler {
    timed_lock lock;
    bool is_open;
    sample_table table;
    _Atomic uint64_t dropped_samples;
    _Atomic int64_t latest_sample_ns; /* how long it took; set by the caller, who has the clock */
    interval_control control;
    interval_control mapping_control; /* apart, so that large mappings do not starve the objects */
    mapping_index mappings;
    sampler_totals totals;
    arena memory;
    stack_table stacks;
    module_registry modules;
    thread_registry threads;
    name_table names;
    _Atomic int64_t surviving_bytes; /* the table's collected_bytes after the last collection */
    int64_t earliest_birth_ns;       /* for the next sample */
    stack_key scratch;
    rule_cache rules;
} sampler;

/* What a thread keeps between its samples. Its id starts at 0 whenever the sampler is opened. */
typedef struct sampling_thread {
    known_stack *stack;
    uint32_t *id;
} sampling_thread;

typedef struct sampled_object {
    tenure_heap *heap;
    uintptr_t address;
    size_t size;
    sample_odds odds;
    uintptr_t caller;
    const tenure_stack *language; /* or NULL */
    sample_kind kind;
    bool awaits_frames;
    uint32_t moves_at_start; /* the heap's, when the hook was entered */
} sampled_object;

/* Opens with room for `capacity` samples; later openings keep the first capacity. Samples every
 * allocation until it is configured. */
bool sampler_open(sampler *self, size_t capacity, uint64_t *filter);

/* `memory_limit` is for stacks, modules and threads. */
void sampler_configure(sampler *self, uint64_t fixed_interval, double budget_percent,
                       size_t memory_limit);

/* Forgets all but the unwind rules. */
void sampler_close(sampler *self);
void sampler_close_after_fork(sampler *self);

/* Takes the calling thread's stack and keeps the sample. False if it was not kept. */
bool sampler_record(sampler *self, sampling_thread thread, const sampled_object *object,
                    int64_t now_ns);

/* Call with the lock held. Returns a time, at least `now_ns`, that parts the samples taken so far
 * from all later ones, even those whose threads have read the clock already. */
int64_t sampler_draw_line(sampler *self, int64_t now_ns);

/* Call with the lock held. Merges the language's frames into the scratch stack, and takes its fiber
 * for the thread. */
void sampler_apply_language(sampler *self, const tenure_heap *heap, const tenure_stack *language,
                            uint32_t *thread_id);

/* Call with the lock held. Weighs them as the sample, for its stack and thread. They can be
 * negative. */
void sampler_add_to_totals(sampler *self, const sample_details *details, double size,
                           double objects);

/* Call with the lock held, after a sample has been added. */
void sampler_thin_if_full(sampler *self);

/* About what a chunk would report, so without new garbage. Takes no lock. */
int64_t sampler_reportable_bytes(const sampler *self);

void sampler_note_thread_exit(sampler *self, uint32_t thread_id);

static inline bool sampler_lock(sampler *self) {
    return lock_acquire(&self->lock, SHORT_PATIENCE_NS);
}

static inline void sampler_unlock(sampler *self) {
    lock_release(&self->lock);
}

/* For long work under the lock: lets a waiting thread in. False if the lock is then lost. */
static inline bool sampler_give_way(sampler *self) {
    lock_hand_over(&self->lock);
    return sampler_lock(self);
}
