#include "stacks/thread_registry.h"

#include <string.h>

#include "platform/lock.h"

#define NAME_LIFETIME_NS (100 * NS_PER_MS)

sampled_thread *thread_registry_find(const thread_registry *registry, uint32_t id) {
    assert(lock_is_held(LOCK_SAMPLER));
    sampled_thread *thread = NULL;
    HASH_FIND(hh, registry->threads, &id, sizeof id, thread);
    return thread;
}

static sampled_thread *add(thread_registry *registry, int os_id) {
    arena *memory = registry->memory;
    sampled_thread *thread = arena_allocate(memory, sizeof *thread);
    if (!thread) {
        return NULL;
    }
    thread->facts.id = thread->facts.name_id = ++registry->last_id;
    thread->facts.os_id = os_id;
    HASH_ADD(hh, registry->threads, facts.id, sizeof thread->facts.id, thread);
    if (!HASH_WAS_ADDED(thread)) {
        arena_free(memory, thread, sizeof *thread);
        return NULL;
    }
    return thread;
}

static void set_name(thread_registry *registry, thread_facts *facts, const char *name) {
    if (strcmp(name, facts->name) != 0) {
        memcpy(facts->name, name, strlen(name) + 1);
        facts->name_id = ++registry->last_id;
    }
}

static void refresh_name(thread_registry *registry, thread_facts *facts) {
    char name[OS_THREAD_NAME_MAX];
    os_thread_name(name);
    set_name(registry, facts, name);
}

uint32_t thread_registry_note(thread_registry *registry, uint32_t id, int64_t now_ns) {
    sampled_thread *thread = thread_registry_find(registry, id);
    thread = thread ? thread : add(registry, os_thread_id());
    if (!thread) {
        return 0;
    }
    /* Most threads are named once, early on: ask the kernel often at first, and then rarely. */
    thread->samples++;
    thread->sampled_at_ns = now_ns;
    bool is_power_of_two = (thread->samples & (thread->samples - 1)) == 0;
    if (is_power_of_two || now_ns - thread->named_at_ns > NAME_LIFETIME_NS) {
        refresh_name(registry, &thread->facts);
        thread->named_at_ns = now_ns;
    }
    return thread->facts.id;
}

void thread_registry_note_exit(thread_registry *registry, uint32_t id) {
    sampled_thread *thread = thread_registry_find(registry, id);
    if (thread) {
        refresh_name(registry, &thread->facts);
        thread->is_exiting = true;
    }
}

static sampled_thread *find_fiber(thread_registry *registry, fiber_key fiber) {
    assert(lock_is_held(LOCK_SAMPLER));
    sampled_thread *thread = NULL;
    HASH_FIND(by_fiber, registry->fibers, &fiber, sizeof fiber, thread);
    return thread;
}

uint32_t thread_registry_note_fiber(thread_registry *registry, fiber_key fiber, const char *name,
                                    int64_t now_ns) {
    arena *memory = registry->memory;
    sampled_thread *thread = find_fiber(registry, fiber);
    if (!thread && arena_has_room(memory) && (thread = add(registry, 0))) {
        thread->fiber = fiber;
        HASH_ADD(by_fiber, registry->fibers, fiber, sizeof fiber, thread);
        thread->is_exiting = !thread->by_fiber.tbl; /* its exit could not be heard of */
    }
    if (!thread) {
        return 0;
    }
    set_name(registry, &thread->facts, name);
    thread->sampled_at_ns = now_ns;
    return thread->facts.id;
}

void thread_registry_note_fiber_exit(thread_registry *registry, fiber_key fiber) {
    arena *memory = registry->memory;
    sampled_thread *thread = find_fiber(registry, fiber);
    if (thread) {
        HASH_DELETE(by_fiber, registry->fibers, thread);
        thread->is_exiting = true;
    }
}

void thread_registry_remove(thread_registry *registry, sampled_thread *thread) {
    assert(lock_is_held(LOCK_SAMPLER));
    arena *memory = registry->memory;
    HASH_DEL(registry->threads, thread);
    arena_free(memory, thread, sizeof *thread);
}
