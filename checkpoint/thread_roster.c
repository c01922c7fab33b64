#include "checkpoint/thread_roster.h"

typedef struct listed_thread {
    thread_facts facts;
    bool is_needed;
} listed_thread;

void thread_roster_init(thread_roster *roster, arena *memory) {
    roster->running = ARENA_ARRAY(memory, listed_thread);
    roster->exited = ARENA_ARRAY(memory, listed_thread);
}

bool thread_roster_update(thread_roster *roster, sampler *source, int64_t time_ns) {
    roster->running.count = 0;
    if (!sampler_lock(source)) {
        return false;
    }
    /* Others only append, so the place in the list holds while the lock is let go. */
    for (sampled_thread *thread = source->threads.threads, *next = NULL; thread; thread = next) {
        int os_id = thread->facts.os_id;
        sampler_unlock(source);
        bool is_gone = os_id && !os_thread_exists(os_id);
        if (!sampler_lock(source)) {
            return false;
        }
        next = thread->hh.next;
        listed_thread listed = {.facts = thread->facts};
        /* A sample that is too new for this chunk would not keep the name from being shed. */
        bool has_left = (is_gone || thread->is_exiting) && thread->sampled_at_ns <= time_ns;
        if (has_left && sorted_set_insert(&roster->exited, &listed)) {
            thread_registry_remove(&source->threads, thread);
        } else {
            sorted_set_insert(&roster->running, &listed);
        }
    }
    sampler_unlock(source);
    return true;
}

uint64_t thread_roster_use(thread_roster *roster, uint32_t thread_id) {
    listed_thread *listed = sorted_set_find(&roster->running, thread_id);
    listed = listed ? listed : sorted_set_find(&roster->exited, thread_id);
    if (!listed) {
        return 0;
    }
    listed->is_needed = true;
    return listed->facts.name_id;
}

static bool write_if_needed(void *writer, void *item) {
    listed_thread *listed = item;
    if (!listed->is_needed) {
        return false;
    }
    thread_record thread = {.name = listed->facts.name, .os_id = (uint64_t)listed->facts.os_id};
    chunk_write_constant(writer, TYPE_THREAD, listed->facts.name_id, &thread);
    listed->is_needed = false;
    return true;
}

void thread_roster_write(thread_roster *roster, chunk_writer *writer, uint64_t time) {
    sorted_set_filter(&roster->running, write_if_needed, writer);
    sorted_set_filter(&roster->exited, write_if_needed, writer);
    for (size_t i = 0; i < roster->exited.count; i++) {
        const listed_thread *listed = arena_array_at(&roster->exited, i);
        chunk_write_event(writer, EVENT_EXITED_THREAD,
                          &(exited_thread_record){.time = time, .thread = listed->facts.name_id});
    }
}
