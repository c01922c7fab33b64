/* The view's pass over the stacks, which evicts those that are no longer worth their memory. */
#include "base/chance.h"
#include "sampler/state.h"
#include "sampler/view.h"

/* A weight class is the binary logarithm of the bytes that a stack has allocated. */
enum { WEIGHT_CLASSES = 64, MAX_UNLOADED_WAITING_STACKS = 64 };

typedef struct eviction {
    const sample_view *view;
    unsigned lightest_class; /* of the idle stacks that stay */
    size_t room_in_lightest_class;
    size_t unloaded_waiting_stacks;
} eviction;

static bool is_idle(const eviction *pass, const stack *each) {
    return each->live_samples == 0 && each->used_at_ns <= pass->view->time_ns && !is_waiting(each);
}

/* Its modules may be newer than the roster. */
static bool is_too_new(const eviction *pass, const stack *each) {
    return !each->blob && each->live_samples == 0 && each->used_at_ns > pass->view->time_ns;
}

static unsigned weight_class(const stack *each) {
    return 63 - (unsigned)__builtin_clzll(rounded(each->allocated_bytes) | 1);
}

static bool has_unloaded_frame(const eviction *pass, const stack *each) {
    for (uint32_t i = 0; i < each->depth && pass->view->modules.gone.count > 0; i++) {
        if (roster_has_gone(&pass->view->modules, each->frames[i].module_id)) {
            return true;
        }
    }
    return false;
}

static bool stays(eviction *pass, const stack *each) {
    if (is_waiting(each) && each->live_samples == 0 && has_unloaded_frame(pass, each)) {
        return ++pass->unloaded_waiting_stacks <= MAX_UNLOADED_WAITING_STACKS;
    }
    if (!is_idle(pass, each)) {
        return true;
    }
    /* A stack has no totals left once its samples have got their types or their frames. */
    if (each->allocated_objects < 0.5 || has_unloaded_frame(pass, each)) {
        return false;
    }
    if (weight_class(each) == pass->lightest_class && pass->room_in_lightest_class > 0) {
        pass->room_in_lightest_class--;
        return true;
    }
    return weight_class(each) > pass->lightest_class;
}

/* False if it has lost the lock. */
static bool make_room_for_heaviest(eviction *pass) {
    size_t idle[WEIGHT_CLASSES] = {0};
    size_t seen = 0;
    for (const stack *each = sampler.stacks.stacks; each; each = each->hh.next) {
        idle[weight_class(each)] += is_idle(pass, each);
        if (++seen % STACKS_PER_BATCH == 0 && !sampler_give_way()) {
            return false;
        }
    }
    pass->room_in_lightest_class = MAX_IDLE_STACKS;
    pass->lightest_class = WEIGHT_CLASSES - 1;
    while (pass->lightest_class > 0 && idle[pass->lightest_class] < pass->room_in_lightest_class) {
        pass->room_in_lightest_class -= idle[pass->lightest_class--];
    }
    return true;
}

static void remove_stack(stack *idle) {
    sampler.evicted_waits.waits += idle->waited.waits;
    sampler.evicted_waits.wait_ns += idle->waited.wait_ns;
    sampler.waiting_stack_count -= is_waiting(idle);
    stack_table_remove(&sampler.stacks, idle);
}

static void add_to_batch(stack_batch *batch, stack *each) {
    double gain = sampler.at_last_tick.focus_integral;
    double excess = context_excess(&sampler.contexts, each->context);
    batch->stacks[batch->count++] =
        (struct viewed_stack){each, each->allocated_bytes, each->allocated_objects,
                              excess < gain ? 1 - excess / gain : 0};
    thread_parts_fold(&sampler.stacks.parts, &each->by_thread);
    for (const thread_part *part = each->by_thread; part; part = part->next) {
        if (part->count >= 0.5) {
            arena_array_append(&batch->parts, &(viewed_part){batch->count - 1, *part});
        }
    }
}

void view_visit_stacks(sample_view *view, arena *memory, void (*visit)(void *, const stack_batch *),
                       void (*evict)(void *, stack *), void *context) {
    eviction pass = {.view = view};
    bool is_locked = !view->has_failed && sampler_lock() && make_room_for_heaviest(&pass);
    /* Others only append, so the place in the list holds while the lock is let go. */
    for (stack *next = is_locked ? sampler.stacks.stacks : NULL; next && is_locked;
         is_locked = sampler_lock()) {
        stack_batch batch = {.parts = ARENA_ARRAY(memory, viewed_part)};
        for (int seen = 0; next && seen < STACKS_PER_BATCH && batch.parts.count < STACKS_PER_BATCH;
             seen++) {
            stack *each = next;
            next = each->hh.next;
            if (!stays(&pass, each)) {
                evict(context, each);
                remove_stack(each);
            } else if (!is_too_new(&pass, each)) {
                add_to_batch(&batch, each);
            }
        }
        sampler_unlock();
        visit(context, &batch);
        for (size_t i = 0; i < batch.count; i++) {
            batch.stacks[i].owner->live_samples = 0;
        }
        arena_array_free(&batch.parts);
    }
    view->has_failed = !is_locked;
    if (is_locked) {
        sampler_unlock();
    }
}
