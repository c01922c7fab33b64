/* The threads that have been sampled, until a checkpoint finds that they have exited. Ids are never
 * reused, unlike the kernel's. */
#pragma once

#include "base/arena_hash.h"
#include "platform/os.h"

enum { THREAD_NAME_MAX = 48 };

/* A runtime's own thread or fiber. */
typedef struct fiber_key {
    uint64_t heap_id, number;
} fiber_key;

typedef struct thread_facts {
    uint32_t id;
    uint32_t name_id; /* a new number at each change of name */
    int os_id;        /* 0 for a fiber */
    char name[THREAD_NAME_MAX];
} thread_facts;

typedef struct sampled_thread {
    thread_facts facts;
    bool is_exiting;
    uint32_t samples;
    int64_t sampled_at_ns;
    int64_t named_at_ns;
    fiber_key fiber;
    UT_hash_handle hh, by_fiber;
} sampled_thread;

typedef struct thread_registry {
    arena *memory;
    sampled_thread *threads; /* by id; iterates by rising id */
    sampled_thread *fibers;  /* those of them that are fibers, and have not exited */
    uint32_t last_id;
} thread_registry;

/* Notes a sample on the calling thread, whose id was `id`, or 0. Returns the id that it has from
 * now on, or 0 if there is no memory for it. */
uint32_t thread_registry_note(thread_registry *registry, uint32_t id, int64_t now_ns);

/* NULL once a checkpoint has found that it has exited. */
sampled_thread *thread_registry_find(const thread_registry *registry, uint32_t id);

/* Call on the exiting thread. */
void thread_registry_note_exit(thread_registry *registry, uint32_t id);

/* The same two for a fiber. */
uint32_t thread_registry_note_fiber(thread_registry *registry, fiber_key fiber, const char *name,
                                    int64_t now_ns);
void thread_registry_note_fiber_exit(thread_registry *registry, fiber_key fiber);

void thread_registry_remove(thread_registry *registry, sampled_thread *thread);
