/* The process's one sampler: the live samples, their stacks, and the rate at which they are taken.
 * One private lock guards it. The budget bounds the rate, so that lock is rarely held; no free
 * waits for it, nor any allocation that is not sampled. Times count from the start of the
 * recording. */
#pragma once

#include "sampler/heap.h"
#include "sampler/sample.h"
#include "stacks/language_stack.h"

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
    context_id context;
    const tenure_stack *language; /* or NULL */
    sample_kind kind;
    bool awaits_frames;
    uint32_t moves_at_start; /* the heap's, when the hook was entered */
} sampled_object;

/* Samples every allocation until it is configured. The cap is for stacks, modules and threads. */
bool sampler_open(rule_cache *rules);
void sampler_configure(const tenure_options *options, size_t memory_cap);
void sampler_set_least_interval(double interval); /* after that; it is for objects */

void sampler_close(void);
uint64_t sampler_close_after_fork(void); /* returns the bytes that were live */
void sampler_suspend(bool is_suspended); /* it takes no samples meanwhile, but keeps its own */

/* Takes the calling thread's stack and keeps the sample. False if it was not kept. */
bool sampler_record(sampling_thread thread, const sampled_object *object, int64_t now_ns);

/* Call before each chunk, whether or not it can be written. Lowers the interval if there is budget
 * to spare, and drops the samples of thread stacks that libc has freed. */
void sampler_tick(int64_t now_ns);

/* Whether the lock's holder, if there is one, lets go within that time. */
bool sampler_is_free_within(int64_t timeout_ns);

/* These take no lock. */
double sampler_interval(sample_kind kind);
double sampler_finest_interval(void); /* at which objects become candidates */
void sampler_thin_to_context(sampled_object *candidate, uintptr_t stack_pointer);
double sampler_core_share(void); /* of the time, in which the process gets a core if it wants one */
int64_t sampler_reportable_bytes(void); /* live bytes, less new garbage */
bool sampler_is_empty(void);
void sampler_note_dropped_sample(void);
void sampler_note_sample_cost(int64_t cost_ns);
void sampler_note_chunk_cost(double cost_ns, int64_t until_next_ns);

/* The tables of fixed size, which are all that holds the samples' addresses. */
enum { SAMPLER_TABLES = 3 };
address_range sampler_table_memory(int number);
const arena *sampler_arena(void); /* which holds the addresses of mappings */
