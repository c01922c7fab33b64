#include "holders/driver.h"
#include "core/seccomp.h"

#include "base/rounding.h"
#include "holders/search.h"
#include "platform/process.h"
#include "sampler/sampler.h"
#include "sampler/view.h"

#define NO_PATHS "the process runs with --no-paths"

static holder_search current;

typedef struct search_order {
    const search_occasion *occasion;
    address_range own_memory;
    const arena *own_arena;
    thread_snapshot snapshot;
} search_order;

const char *search_obstacle(const tenure_heap *heap) {
    if (heap->tracer.list_roots || heap->is_mapped) {
        return recorder.settings.options.paths == TENURE_PATHS_NEVER && heap->allocated_bytes > 0
                   ? NO_PATHS
                   : NULL;
    }
    return heap->search_obstacle ? heap->search_obstacle : "its runtime does not list references";
}

bool search_needs_safepoint(void) {
    bool is_needed = false;
    for (int id = 0; heap_with_id(id); id++) {
        is_needed |=
            heap_with_id(id)->ending == HEAP_IN_USE && heap_with_id(id)->tracer.needs_safepoint;
    }
    return is_needed;
}

bool host_has_other_threads(void) {
    return process_own_thread_count() > 1U + (recorder.background_thread != 0);
}

/* In the clone */

static search_targets targets_in(const tenure_heap *heap, search_answer *answer) {
    search_targets targets = {0};
    sample live;
    int thread = 0;
    for (size_t slot = 0; slot < round_up(MAX_LIVE_SAMPLES, SAMPLES_PER_BLOCK); slot++) {
        if (view_still_sample(slot, &live, &thread) && live.details.stack->heap_id == heap->id) {
            answer->samples[slot].born_ns = live.details.born_ns;
            SCRATCH_APPEND(targets) = (search_target){.address = live.address,
                                                      .size = live.details.size,
                                                      .stack_id = live.details.stack->id,
                                                      .thread = thread,
                                                      .chain = &answer->samples[slot]};
        }
    }
    return targets;
}

/* tenure's own thread counts as exited, so that its stack is no root. */
static void add_thread(void *context, libc_thread thread) {
    host_image *host = context;
    thread.os_id = thread.descriptor.start == recorder.background_thread ? 0 : thread.os_id;
    SCRATCH_APPEND(host->threads) = thread;
}

/* In jemalloc, the start of a mapping is also that of a block. */
static void add_own_arena(host_image *host, const arena *memory) {
    for (address_range slab = {0}; (slab = arena_next_slab(memory, slab)).start;) {
        SCRATCH_APPEND(host->own_memory) = slab;
    }
}

static void search_heaps(void *context) {
    const search_order *order = context;
    search_answer *answer = current.clone.answer;
    host_image host = {.answer = answer, .snapshot = &order->snapshot};
    /* First, so that it lacks the search's own lists. */
    host.knows_memory = written_memory_read(&host.memory);
    host.knows_threads = libc_list_threads(add_thread, &host);
    answer->misses_memory = host.memory.has_wiped_parts;
    SCRATCH_APPEND(host.own_memory) = order->own_memory;
    SCRATCH_APPEND(host.own_memory) =
        range_at(host.memory.items, host.memory.count * sizeof *host.memory.items);
    SCRATCH_APPEND(host.own_memory) = range_at(&recorder, sizeof recorder);
    SCRATCH_APPEND(host.own_memory) = range_at(answer, answer->mapped_size);
    for (int number = 0; number < SAMPLER_TABLES; number++) {
        SCRATCH_APPEND(host.own_memory) = sampler_table_memory(number);
    }
    add_own_arena(&host, sampler_arena());
    add_own_arena(&host, order->own_arena);
    for (int id = 0; heap_with_id(id); id++) {
        const tenure_heap *heap = heap_with_id(id);
        if (!answer->outcomes[id].is_done) {
            tenure_search *search = scratch_map(sizeof *search); /* later ones may consult it */
            *search = (tenure_search){.host = &host,
                                      .tracer = &heap->tracer,
                                      .heap_id = heap->id,
                                      .is_collected = heap->options.collected,
                                      .targets = targets_in(heap, answer)};
            search_heap(search);
        }
    }
}

/* In the host */

/* Returns NULL, or why the heap cannot be searched. */
static const char *freeze(const tenure_heap *heap, const search_occasion *occasion) {
    const tenure_tracer *tracer = &heap->tracer;
    if (heap->ending == HEAP_ENDED_UNSEARCHED) {
        return "it was closed before a search; call tenure_find_paths and tenure_rotate first";
    }
    if (!tracer->list_roots) {
        return search_obstacle(heap);
    }
    if (tracer->needs_safepoint && !occasion->is_safepoint) {
        return "its runtime was not at a safe point";
    }
    return tracer->freeze ? tracer->freeze(tracer->context) : NULL;
}

static void clone_with_heaps_frozen(void *order) {
    const search_occasion *occasion = ((search_order *)order)->occasion;
    bool is_frozen[MAX_HEAPS] = {0};
    bool has_work = false;
    for (; heap_with_id(current.heap_count); current.heap_count++) {
        const tenure_heap *heap = heap_with_id(current.heap_count);
        bool is_left_out = current.clone.answer->outcomes[heap->id].is_left_out =
            heap->ending == HEAP_ENDED;
        bool is_wanted = (heap->is_open || heap->ending == HEAP_ENDED_UNSEARCHED) && !is_left_out &&
                         heap->allocated_bytes > 0 && !heap->is_mapped;
        const char *problem = is_wanted ? freeze(heap, occasion) : NULL;
        has_work |= is_frozen[heap->id] = is_wanted && !problem;
        if (!is_frozen[heap->id]) {
            answer_refuse(current.clone.answer, heap->id, problem);
        }
    }
    current.time_ns = recorder_age_ns();
    if (has_work) {
        clone_start(&current.clone, recorder.settings.options.search_seconds, search_heaps, order);
    }
    for (int id = current.heap_count; id-- > 0;) {
        const tenure_tracer *tracer = &heap_with_id(id)->tracer;
        if (is_frozen[id] && tracer->thaw) {
            tracer->thaw(tracer->context);
        }
    }
}

static const char *reason_not_to_search(const search_occasion *occasion) {
    search_clone *clone = &current.clone;
    if (recorder.settings.options.paths == TENURE_PATHS_NEVER) {
        return NO_PATHS;
    }
    if (host_has_installed_filter() || process_own_seccomp_filters() != recorder.seccomp_filters) {
        return "the process has installed a seccomp filter, which might kill it for a clone";
    }
    const char *harm = reason_not_to_clone(clone, !occasion->is_at_end || host_has_other_threads());
    clone->answer =
        harm ? NULL : answer_open(MAX_HEAPS, round_up(MAX_LIVE_SAMPLES, SAMPLES_PER_BLOCK));
    return harm || clone->answer ? harm : "there is no memory for the answer";
}

void search_begin(const search_occasion *occasion, address_range own_memory,
                  const arena *own_arena) {
    assert(lock_is_held(LOCK_ROTATION));
    current = (holder_search){.is_pending = true,
                              .is_unasked = occasion->is_unasked,
                              .is_at_end = occasion->is_at_end,
                              .time_ns = recorder_age_ns()};
    if ((current.clone.problem = reason_not_to_search(occasion))) {
        return;
    }
    search_order order = {occasion,
                          own_memory,
                          own_arena,
                          {.own_id = os_thread_id(),
                           .stack_pointer = occasion->stack_pointer,
                           .is_exiting = occasion->is_exit}};
    thread_snapshot_take(&order.snapshot);
    current.clone.problem = "another thread was stuck inside tenure";
    view_hold_still(clone_with_heaps_frozen, &order);
    thread_snapshot_free(&order.snapshot);
}

bool search_is_pending(void) {
    return current.is_pending;
}

void search_await(void) {
    clone_await(&current.clone);
}

const holder_search *search_result(void) {
    assert(lock_is_held(LOCK_ROTATION));
    return current.is_pending && clone_has_ended(&current.clone) ? &current : NULL;
}

void search_abandon_if_unasked(void) {
    if (current.is_unasked) {
        if (!clone_has_ended(&current.clone)) {
            os_kill(current.clone.pid);
        }
        search_await();
        search_forget();
    }
}

int64_t search_cost_ns(const holder_search *ended) {
    const search_answer *answer = ended->clone.answer;
    int64_t cost_ns = ended->clone.pause_ns;
    for (int id = 0; answer && id < ended->heap_count; id++) {
        if (!answer->outcomes[id].is_done) {
            return recorder_age_ns() - ended->time_ns;
        }
        cost_ns += answer->outcomes[id].duration_ns;
    }
    return cost_ns;
}

void search_forget(void) {
    search_answer *answer = current.clone.answer;
    current = (holder_search){0};
    answer_close(answer);
}
