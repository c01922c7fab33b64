/* Waits for locks, summed by stack in a fixed table. A waiter takes no lock.
 *
 * The table has two sides. Waiters use the active one, and say so in its count of users. A flush
 * makes the other side active, waits for the last user to leave the first, and then has that one to
 * itself. All zero is an empty table. */
#pragma once

#include "stacks/stack_table.h"

enum { WAIT_SLOTS = 1024, WAITER_SLOTS = 2048, MAX_LONG_WAITS = 1024, LOCK_KIND_SIZE = 32 };

/* A slot has a part for each of its first locks, and before them one for all others. Parts are
 * numbered through the table. */
enum { PARTS_PER_SLOT = LOCKS_PER_STACK + 1, WAIT_PARTS = WAIT_SLOTS * PARTS_PER_SLOT };

/* Zero its unused bytes up to the last frame. */
typedef struct wait_key {
    char kind[LOCK_KIND_SIZE];
    short_stack stack;
} wait_key;

typedef struct long_wait {
    uintptr_t inverted_address; /* so that a search does not take it for a pointer */
    int64_t end_ns;             /* on the monotonic clock */
    uint64_t wait_ns;
    int os_id;
    uint32_t part;
    char thread_name[OS_THREAD_NAME_MAX];
} long_wait;

typedef struct lock_part {
    _Atomic uintptr_t inverted_lock; /* 0 if it is free, or for all others */
    _Atomic uint64_t waits, wait_ns, longest_ns;
} lock_part;

typedef struct wait_slot {
    _Atomic bool has_key;
    lock_part parts[PARTS_PER_SLOT];
    wait_key key;
} wait_slot;

/* One thread's share of a part. */
typedef struct waiter_slot {
    _Atomic uint64_t key; /* the part's number above the thread's id; 0 if it is free */
    _Atomic uint64_t waits, wait_ns;
    char thread_name[OS_THREAD_NAME_MAX];
} waiter_slot;

typedef struct wait_counts {
    uint64_t dropped_waits, dropped_ns;
    uint64_t long_waits, dropped_long_waits; /* with and without an event of their own */
} wait_counts;

typedef struct wait_side {
    _Atomic uint32_t users;
    _Atomic uint64_t dropped_waits, dropped_ns, long_waits_offered;
    _Atomic uint64_t long_wait_count;    /* can exceed the room */
    _Atomic uint64_t hashes[WAIT_SLOTS]; /* 0 for a free slot */
    wait_slot slots[WAIT_SLOTS];
    waiter_slot waiters[WAITER_SLOTS];
    long_wait long_waits[MAX_LONG_WAITS];
} wait_side;

typedef struct wait_table {
    _Atomic unsigned active;
    bool awaits_user; /* the last flush could not have the other side */
    wait_side sides[2];
} wait_table;

/* `key` is NULL for a wait that has no stack, and is dropped. `os_id` is the calling thread's, or 0
 * if the threads are of no interest. So with `lock` and NULL. `event` is NULL unless it was long.
 */
void wait_table_add(wait_table *table, const wait_key *key, const void *lock, int os_id,
                    uint64_t wait_ns, const long_wait *event);

typedef struct wait_visitor {
    void (*take_sums)(void *context, uint32_t part, const wait_key *key, uintptr_t inverted_lock,
                      wait_sums sums);

    /* These come after all parts, and only if there are any. */
    void (*take_waiter)(void *context, uint32_t part, const thread_facts *thread, wait_sums sums);
    void (*take_long_wait)(void *context, const long_wait *event);
    void *context;
} wait_visitor;

/* Takes and resets the entries, and counts what was dropped. One thread at a time may flush. If a
 * waiter is frozen inside the table, the entries stay for a later flush, and this returns false. */
bool wait_table_flush(wait_table *table, const wait_visitor *visitor, wait_counts *counts);
