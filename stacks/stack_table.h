/* Each distinct stack once, with what has been allocated from it. */
#pragma once

#include "base/arena_hash.h"
#include "stacks/name_table.h"
#include "stacks/thread_parts.h"
#include "stacks/unwinder.h"

/* In place of a heap's id, for a stack that waits for locks. Its type is the kind of lock. Its
 * first few locks have entries of their own, under the ids below this one. */
enum { WAITING_STACK = UINT16_MAX, LOCKS_PER_STACK = 4 };

typedef struct wait_sums {
    uint64_t waits, wait_ns, longest_ns;
} wait_sums;

/* Of a stack's samples in the chunk that is being written. */
typedef struct stack_in_chunk {
    double lost_bytes;
    uint32_t lost_samples;
    bool has_sample;
} stack_in_chunk;

typedef struct stack {
    uint64_t id; /* never reused */
    int64_t used_at_ns;
    double allocated_bytes; /* estimates, since the stack entered the table */
    double allocated_objects;
    thread_part *by_thread;
    uint32_t context; /* the sampler's */

    /* Only the thread that writes a checkpoint touches these four. */
    wait_sums waited;
    uintptr_t inverted_lock; /* so that a search does not take it for a pointer; 0 for any other */
    uint32_t live_samples;
    stack_in_chunk in_chunk;
    struct stack_blob *blob;

    UT_hash_handle hh;
    uint16_t heap_id; /* from here on, laid out as a stack_key */
    uint16_t is_cut;
    uint32_t type_id;
    uint32_t depth;
    stack_frame frames[];
} stack;

static inline bool is_waiting(const stack *subject) {
    return subject->heap_id >= WAITING_STACK - LOCKS_PER_STACK;
}

typedef struct stack_table {
    arena *memory;
    name_table *names;
    stack *stacks; /* by key; iterates by rising id */
    uint64_t last_id;
    part_pool parts;
} stack_table;

/* When the arena is nearly full, a new stack loses its frames and its type, in `key` too, and so
 * joins the one overflow stack of its heap. NULL if even that does not fit. */
stack *stack_table_intern(stack_table *table, stack_key *key);

void stack_copy_key(const stack *source, stack_key *key);

void stack_table_remove(stack_table *table, stack *removed);

/* Each name counts exactly the stacks' uses of it, and the pool exactly their parts. */
void stack_table_assert_consistent(stack_table *table);
