/* What a chunk or a search sees of the sampler. Other threads sample on meanwhile, since the lock
 * is held for short steps only. The chunk says which threads, modules and stacks it needs, and the
 * sampler evicts the others. One thread at a time may use these. */
#pragma once

#include "sampler/heap.h"
#include "sampler/roster.h"
#include "sampler/sample.h"
#include "stacks/stack_table.h"

typedef struct listed_thread {
    roster_entry entry;
    thread_facts facts;
} listed_thread;

typedef struct listed_module {
    roster_entry entry;
    module *noted;
} listed_module;

/* It lasts as long as the recording. */
typedef struct sample_view {
    int64_t time_ns; /* samples that are born later belong to the next chunk */
    bool has_failed; /* the lock's holder is stuck, so calls do nothing until the next opening */
    roster threads, modules;
    uint32_t program_module;
    size_t sample_count, stack_count; /* at the opening */
} sample_view;

void view_init(sample_view *view, arena *memory);

/* Visits each heap with the sampler locked, since a heap can be opened again with other options.
 * The visitor returns false to fail the view. */
typedef bool heap_visitor(void *context, const tenure_heap *heap);
void view_open(sample_view *view, int64_t now_ns, heap_visitor *visit, void *context);

/* Start it zeroed. */
typedef struct sample_batch {
    size_t next_block, count;
    sample_copy samples[SAMPLES_PER_BLOCK];
} sample_batch;

bool view_next_samples(sample_view *view, sample_batch *batch);

/* Whether it is a mapping in which an allocator keeps the objects of another heap. */
bool view_backs_heap(const sample *live);

/* Returns the first of so many keys that no sample has. */
uint64_t view_take_keys(uint64_t count);

/* Of a language's function. NULL if there is no memory. */
char *view_copy_name(sample_view *view, uint32_t name_id, arena *memory);

void view_visit_types(sample_view *view, void (*visit)(void *context, const interned_name *type),
                      void *context);

/* A stack stays while it has live samples. After that it stays for the sake of its totals, as long
 * as it is among the heaviest such stacks and all its modules are loaded. */
enum { MAX_IDLE_STACKS = 1024, STACKS_PER_BATCH = 64 };

typedef struct viewed_part {
    size_t place; /* of its stack in the batch */
    thread_part part;
} viewed_part;

typedef struct stack_batch {
    size_t count;
    struct viewed_stack {
        stack *owner;
        double allocated_bytes, allocated_objects;
        double focus_share; /* of the process's focus integral, by which it has gained */
    } stacks[STACKS_PER_BATCH];
    arena_array parts; /* of viewed_part */
} stack_batch;

/* Call once each live sample has been counted in its stack. This zeroes the counts. The sampler is
 * locked during `evict`. */
void view_visit_stacks(sample_view *view, arena *memory, void (*visit)(void *, const stack_batch *),
                       void (*evict)(void *, stack *), void *context);

/* Stacks that wait for locks are kept in the sampler too, so that a chunk writes them like others.
 * This keeps one for the next chunk at least, or returns NULL. */
stack *view_add_waits(const char *kind, uintptr_t inverted_lock, const short_stack *frames,
                      const module_notes *notes, wait_sums sums);
void view_add_waiter(stack *waiting, const thread_facts *thread, wait_sums sums);
uint32_t view_take_thread_key(void); /* for a thread that is in no roster; 0 on failure */

typedef struct sampler_counters {
    double interval;
    interval_history history;
    uint64_t dropped_samples, cut_stacks, lost_stacks;
    wait_sums evicted_waits; /* of stacks in plug-ins that were unloaded */
} sampler_counters;

/* False if the view has failed. */
bool view_close(sample_view *view, sampler_counters *counters);

/* Calls `action` with the sampler locked, if it can be, so that a clone gets whole tables. */
void view_hold_still(void (*action)(void *context), void *context);

/* In such a clone. False if the slot is empty. `os_thread` gets the kernel's id of the thread that
 * allocated the sample: 0 if it has exited, and -1 if it is unknown. */
bool view_still_sample(size_t slot, sample *live, int *os_thread);
