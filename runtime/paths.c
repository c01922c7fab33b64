#include "runtime/paths.h"

#include <tenure_paths.h>

#include "base/rounding.h"
#include "holders/search.h"
#include "runtime/background.h"
#include "runtime/heaps.h"

tenure_status tenure_heap_set_tracer(tenure_heap *heap, const tenure_tracer *tracer) {
    if (!is_usable(heap)) {
        return TENURE_BAD_HEAP;
    }
    if (tracer && (!settings_understands(tracer, tracer->struct_size, sizeof *tracer) ||
                   !tracer->list_roots || !tracer->list_references)) {
        return TENURE_BAD_OPTION;
    }
    if (!sampler_lock(&recorder.sampler)) {
        return TENURE_BUSY;
    }
    heap->tracer = tracer ? *tracer : (tenure_tracer){0};
    sampler_unlock(&recorder.sampler);
    return TENURE_OK;
}

bool paths_need_safepoint(void) {
    bool is_needed = false;
    for (int id = 0; heap_with_id(id); id++) {
        is_needed |= heap_with_id(id)->is_open && heap_with_id(id)->tracer.needs_safepoint;
    }
    return is_needed;
}

/* In the clone */

static int thread_of(const sample_details *details) {
    const sampled_thread *thread =
        thread_registry_find(&recorder.sampler.threads, details->thread_id);
    bool is_unknown = details->thread_id == 0 || (thread && thread->facts.os_id == 0);
    return is_unknown ? -1 : thread ? thread->facts.os_id : 0;
}

static search_targets targets_in(const tenure_heap *heap, search_answer *answer) {
    const sample_table *table = &recorder.sampler.table;
    search_targets targets = {0};
    for (size_t slot = 0; slot < table->used_blocks * SAMPLES_PER_BLOCK; slot++) {
        const sample_details *details = slot_details(table, slot);
        uintptr_t address = *slot_address(table, slot);
        if (address && details->stack->heap_id == heap->id) {
            answer->samples[slot].born_ns = details->born_ns;
            SCRATCH_APPEND(targets) = (search_target){.address = address,
                                                      .size = details->size,
                                                      .stack_id = details->stack->id,
                                                      .thread = thread_of(details),
                                                      .path = &answer->samples[slot]};
        }
    }
    return targets;
}

static void add_own_memory(host_image *host, const void *start, size_t size) {
    SCRATCH_APPEND(host->own_memory) = (address_range){(uintptr_t)start, (uintptr_t)start + size};
}

/* tenure's own thread counts as exited, so that its stack is no root. */
static void add_thread(void *context, libc_thread thread) {
    host_image *host = context;
    thread.os_id = thread.descriptor.start == host->census->background ? 0 : thread.os_id;
    SCRATCH_APPEND(host->threads) = thread;
}

static void search_heaps(void *census) {
    search_answer *answer = recorder.search.clone.answer;
    host_image host = {.answer = answer, .census = census};
    /* First, so that it lacks the search's own lists. */
    host.knows_memory = written_memory_read(&host.memory);
    host.knows_threads = libc_list_threads(add_thread, &host);
    answer->misses_memory = host.memory.has_wiped_parts;
    add_own_memory(&host, &recorder, sizeof recorder);
    add_own_memory(&host, tenure_filter, sizeof tenure_filter);
    add_own_memory(&host, recorder.sampler.table.index.buckets, recorder.sampler.table.mapped_size);
    add_own_memory(&host, answer, answer->mapped_size);
    for (int id = 0; heap_with_id(id); id++) {
        const tenure_heap *heap = heap_with_id(id);
        if (!answer->outcomes[id].is_done) {
            search_heap(&(tenure_search){.host = &host,
                                         .tracer = &heap->tracer,
                                         .heap_id = heap->id,
                                         .is_collected = heap->options.collected,
                                         .targets = targets_in(heap, answer)});
        }
    }
}

/* In the host */

/* Returns NULL, or why the heap cannot be searched. */
static const char *freeze(const tenure_heap *heap, const search_occasion *occasion) {
    const tenure_tracer *tracer = &heap->tracer;
    if (!tracer->list_roots) {
        return "its runtime does not list references";
    }
    if (tracer->needs_safepoint && !occasion->is_safepoint) {
        return "its runtime was not at a safe point";
    }
    return tracer->freeze ? tracer->freeze(tracer->context) : NULL;
}

static void clone_with_heaps_frozen(const search_occasion *occasion, thread_census *census) {
    path_search *search = &recorder.search;
    bool is_frozen[MAX_HEAPS] = {0};
    bool has_work = false;
    for (; heap_with_id(search->heap_count); search->heap_count++) {
        const tenure_heap *heap = heap_with_id(search->heap_count);
        bool is_wanted = heap->is_open && heap->allocated_bytes > 0 && !heap->is_mapped;
        const char *problem = is_wanted ? freeze(heap, occasion) : NULL;
        has_work |= is_frozen[heap->id] = is_wanted && !problem;
        if (!is_frozen[heap->id]) {
            answer_refuse(search->clone.answer, heap->id, problem);
        }
    }
    search->time_ns = recorder_age_ns();
    if (has_work) {
        clone_start(&search->clone, recorder.settings.options.search_seconds, search_heaps, census);
    }
    for (int id = search->heap_count; id-- > 0;) {
        const tenure_tracer *tracer = &heap_with_id(id)->tracer;
        if (is_frozen[id] && tracer->thaw) {
            tracer->thaw(tracer->context);
        }
    }
}

static const char *objection(void) {
    search_clone *clone = &recorder.search.clone;
    if (recorder.settings.options.paths == TENURE_PATHS_NEVER) {
        return "the process runs with --no-paths";
    }
    if (process_own_seccomp_filters() != recorder.seccomp_filters) {
        return "the process has installed a seccomp filter, which might kill it for a clone";
    }
    const char *harm = clone_objection();
    clone->answer =
        harm ? NULL
             : answer_open(MAX_HEAPS, round_up(recorder.sampler.table.capacity, SAMPLES_PER_BLOCK));
    return harm || clone->answer ? harm : "there is no memory for the answer";
}

void paths_begin(void *occasion) {
    const search_occasion *now = occasion;
    path_search *search = &recorder.search;
    *search = (path_search){.is_pending = true, .time_ns = recorder_age_ns()};
    if ((search->clone.problem = objection())) {
        return;
    }
    thread_census census = {.own_id = os_thread_id(),
                            .background = background_thread(),
                            .stack_pointer = now->stack_pointer,
                            .coroutine_bottom = recorder.sampler.rules.coroutine_bottom,
                            .is_exiting = now->is_exit,
                            .was_forked = recorder.was_forked};
    census_take(&census);
    search->clone.problem = "another thread was stuck inside tenure";
    if (sampler_lock(&recorder.sampler)) {
        clone_with_heaps_frozen(now, &census);
        sampler_unlock(&recorder.sampler);
    }
    census_free(&census);
}

const path_search *paths_answer(void) {
    return recorder.search.is_pending && clone_has_ended(&recorder.search.clone) ? &recorder.search
                                                                                 : NULL;
}

void paths_forget(void) {
    search_answer *answer = recorder.search.clone.answer;
    recorder.search = (path_search){0};
    answer_close(answer);
}
