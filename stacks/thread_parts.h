/* Which threads a stack's totals come from. What finds no room is left out of the parts. */
#pragma once

#include "base/arena.h"
#include "stacks/thread_registry.h"

enum { MAX_THREAD_PARTS = 8192 }; /* over all stacks */

typedef struct thread_part {
    struct thread_part *next; /* the latest first */
    double amount, count;     /* bytes and objects, or nanoseconds and waits */
    int os_id;                /* 0 for all the fibers, or exited threads, of that name */
    char name[THREAD_NAME_MAX];
} thread_part;

typedef struct part_pool {
    arena *memory;
    size_t count;
} part_pool;

void thread_parts_add(part_pool *pool, thread_part **parts, const thread_facts *thread,
                      double amount, double count);

/* In a long list, merges the exited threads by name, so that threads can come and go for ever. */
void thread_parts_fold(part_pool *pool, thread_part **parts);

void thread_parts_free(part_pool *pool, thread_part **parts);
