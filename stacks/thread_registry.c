#include "stacks/thread_registry.h"

#include <string.h>

#define NAME_LIFETIME_NS (100 * NS_PER_MS)

static sampled_thread *find(thread_registry *registry, uint32_t id) {
    sampled_thread *thread = NULL;
    HASH_FIND(hh, registry->threads, &id, sizeof id, thread);
    return thread;
}

static sampled_thread *add_calling_thread(thread_registry *registry) {
    arena *memory = registry->memory;
    sampled_thread *thread = arena_allocate(memory, sizeof *thread);
    if (!thread) {
        return NULL;
    }
    thread->facts.id = thread->facts.name_id = ++registry->last_id;
    thread->facts.os_id = os_thread_id();
    os_thread_name(thread->facts.name);
    HASH_ADD(hh, registry->threads, facts.id, sizeof thread->facts.id, thread);
    if (!HASH_WAS_ADDED(thread)) {
        arena_free(memory, thread, sizeof *thread);
        return NULL;
    }
    return thread;
}

static void refresh_name(thread_registry *registry, thread_facts *facts) {
    char name[OS_THREAD_NAME_MAX];
    os_thread_name(name);
    if (strcmp(name, facts->name) != 0) {
        memcpy(facts->name, name, sizeof name);
        facts->name_id = ++registry->last_id;
    }
}

uint32_t thread_registry_note(thread_registry *registry, uint32_t id, int64_t now_ns) {
    sampled_thread *thread = find(registry, id);
    thread = thread ? thread : add_calling_thread(registry);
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
    sampled_thread *thread = find(registry, id);
    if (thread) {
        refresh_name(registry, &thread->facts);
        thread->is_exiting = true;
    }
}

void thread_registry_remove(thread_registry *registry, sampled_thread *thread) {
    arena *memory = registry->memory;
    HASH_DEL(registry->threads, thread);
    arena_free(memory, thread, sizeof *thread);
}
