/* Only the view removes threads, modules and names from the sampler's lists, and others append to
 * them. So a place in a list holds while the lock is let go. */
#include "sampler/view.h"

#include "sampler/state.h"

void view_init(sample_view *view, arena *memory) {
    *view = (sample_view){
        .threads = {ARENA_ARRAY(memory, listed_thread), ARENA_ARRAY(memory, listed_thread)},
        .modules = {ARENA_ARRAY(memory, listed_module), ARENA_ARRAY(memory, listed_module)}};
}

static bool lock_for(sample_view *view) {
    view->has_failed = view->has_failed || !sampler_lock();
    return !view->has_failed;
}

/* Takes unloaded modules out of the sampler, so that no new stack can refer to them. Each test is a
 * system call, so others get the lock in between. False if it is then lost. */
static bool list_modules(sample_view *view) {
    for (module *noted = sampler.modules.loaded, *next = NULL; noted; noted = next) {
        if (!sampler_give_way()) {
            return false;
        }
        next = noted->hh.next;
        listed_module listed = {{noted->id, .is_gone = !module_is_loaded(noted)}, noted};
        if (roster_add(&view->modules, &listed.entry)) {
            module_registry_remove(&sampler.modules, noted);
        }
    }
    return true;
}

/* The same for exited threads. */
static bool list_threads(sample_view *view) {
    for (sampled_thread *thread = sampler.threads.threads, *next = NULL; thread; thread = next) {
        int os_id = thread->facts.os_id;
        sampler_unlock();
        bool has_exited = os_id && !os_thread_exists(os_id);
        if (!sampler_lock()) {
            return false;
        }
        next = thread->hh.next;
        /* A sample that is too new for this chunk would not keep the name from being evicted. */
        bool is_gone = (has_exited || thread->is_exiting) && thread->sampled_at_ns <= view->time_ns;
        listed_thread listed = {{thread->facts.id, .is_gone = is_gone}, thread->facts};
        if (roster_add(&view->threads, &listed.entry)) {
            thread_registry_remove(&sampler.threads, thread);
        }
    }
    return true;
}

void view_open(sample_view *view, int64_t now_ns, heap_visitor *visit, void *context) {
    assert(lock_is_held(LOCK_ROTATION));
    view->modules.present.count = view->threads.present.count = 0;
    view->has_failed = true;
    if (!sampler_lock() || !list_modules(view)) {
        return;
    }
    /* Later samples are born after this time, even if their threads have read the clock already. */
    view->time_ns = now_ns > sampler.earliest_birth_ns ? now_ns : sampler.earliest_birth_ns;
    sampler.earliest_birth_ns = view->time_ns + 1;
    view->program_module = sampler.modules.pinned[PINNED_PROGRAM].module_id;
    view->sample_count = sampler.table.count;
    view->stack_count = HASH_COUNT(sampler.stacks.stacks);
    bool has_heaps = true;
    for (int id = 0; has_heaps && heap_with_id(id); id++) {
        has_heaps = visit(context, heap_with_id(id));
    }
    if (list_threads(view)) {
        view->has_failed = !has_heaps;
        sampler_unlock();
    }
}

bool view_next_samples(sample_view *view, sample_batch *batch) {
    if (batch->next_block >= sampler.table.used_blocks || !lock_for(view)) {
        return false;
    }
    batch->count = sample_table_copy_block(&sampler.table, batch->next_block++, batch->samples);
    sampler_unlock();
    return true;
}

bool view_backs_heap(const sample *live) {
    return live->details.kind == SAMPLE_MAPPING &&
           mapping_backs_heap(&sampler.mappings, live->details.stack);
}

uint64_t view_take_keys(uint64_t count) {
    assert(lock_is_held(LOCK_ROTATION));
    sampler.table.last_key += count;
    return sampler.table.last_key - count + 1;
}

char *view_copy_name(sample_view *view, uint32_t name_id, arena *memory) {
    if (!lock_for(view)) {
        return NULL;
    }
    const interned_name *name = name_table_find(&sampler.names, name_id);
    char *copy = name ? arena_copy_string(memory, name->text) : NULL;
    sampler_unlock();
    return copy;
}

void view_visit_types(sample_view *view, void (*visit)(void *context, const interned_name *type),
                      void *context) {
    for (const interned_name *name = NULL; lock_for(view);) {
        do {
            name = name ? name->hh.next : sampler.names.names;
        } while (name && !(name->is_type && name->uses > 0));
        sampler_unlock();
        if (!name) {
            return;
        }
        visit(context, name);
    }
}

/* Idle source files go too, since a language may make them without end and never unload them. */
static bool release_module(void *context, void *item) {
    sample_view *view = context;
    const listed_module *listed = item;
    bool is_gone = listed->entry.is_gone;
    if (!(is_gone || is_source_module(listed->noted->id)) || !lock_for(view)) {
        return false;
    }
    bool is_idle = is_gone || listed->noted->used_at_ns <= view->time_ns;
    if (is_idle && !is_gone) {
        module_registry_remove(&sampler.modules, listed->noted);
    }
    if (is_idle) {
        module_registry_free(&sampler.modules, listed->noted);
    }
    sampler_unlock();
    return is_idle;
}

bool view_close(sample_view *view, sampler_counters *counters) {
    assert(lock_is_held(LOCK_ROTATION));
    if (!view->has_failed) {
        roster_sweep(&view->threads, NULL, NULL);
        roster_sweep(&view->modules, release_module, view);
    }
    if (!lock_for(view)) {
        return false;
    }
#ifndef NDEBUG
    sample_table_assert_consistent(&sampler.table);
    stack_table_assert_consistent(&sampler.stacks);
#endif
    name_table_remove_unused(&sampler.names);
    code_points_remove_unused(&sampler.modules.generated);
    *counters = (sampler_counters){
        sampler.control.interval, interval_history_until(&sampler.control, view->time_ns),
        sampler.dropped_samples,  sampler.cut_stacks,
        sampler.lost_stacks,      sampler.evicted_waits};
    sampler_unlock();
    return true;
}

void view_hold_still(void (*action)(void *context), void *context) {
    if (sampler_lock()) {
        action(context);
        sampler_unlock();
    }
}

bool view_still_sample(size_t slot, sample *live, int *os_thread) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (slot >= sampler.table.used_blocks * SAMPLES_PER_BLOCK ||
        !*slot_address(&sampler.table, slot)) {
        return false;
    }
    *live = (sample){.address = *slot_address(&sampler.table, slot),
                     .details = *slot_details(&sampler.table, slot)};
    const sampled_thread *thread = thread_registry_find(&sampler.threads, live->details.thread_id);
    bool is_unknown = live->details.thread_id == 0 || (thread && thread->facts.os_id == 0);
    *os_thread = is_unknown ? -1 : thread ? thread->facts.os_id : 0;
    return true;
}
