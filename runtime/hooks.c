/* The slow path of an allocation, by each of the three ways to decide on a sample. */
#include "runtime/hooks.h"

#include <string.h>
#include <tenure_host.h>

#include "base/chance.h"
#include "runtime/background.h"
#include "runtime/language.h"
#include "runtime/rotation.h"
#include "runtime/thread_exit.h"

/* The interval while nothing is recorded. Such a gap stays valid if a recording starts. */
enum { IDLE_INTERVAL = 64 * 1024 };

/* An allocator with a countdown of its own gets through bytes far faster than malloc does. */
enum { BUSY_OWN_COUNTDOWN = 16 * BUSY_COUNTDOWN };

_Static_assert(sizeof(byte_gap) == sizeof((tenure_gap){0}.state), "a tenure_gap holds a byte_gap");

void join_recording(void) {
    uint32_t epoch = recorder.epoch;
    if (this_thread.epoch != epoch) {
        uint64_t seed = recorder.thread_seeds++;
        this_thread.epoch = epoch;
        this_thread.id = 0;
        this_thread.gap.random = random_next(&seed);
    }
}

/* The time is stored only after a pause, so that busy threads do not contend for it. */
static uint32_t longest_countdown(int64_t now_ns, uint32_t while_busy) {
    const int64_t shortest_pause_ns = 2 * NS_PER_MS;
    if (now_ns - recorder.pause_ended_ns < shortest_pause_ns) {
        return while_busy;
    }
    recorder.pause_ended_ns = now_ns;
    return SLOW_COUNTDOWN;
}

static void attend_to_rotation(int64_t now_ns) {
    if (recorder.background_thread) {
        if (rotation_sees_jump()) {
            background_wake();
        }
    } else if (recorder.hooks_rotate) {
        rotate_if_due(now_ns);
    }
}

static bool take_sample(sampled_object *object, int64_t now_ns) {
    const tenure_heap *runtime = heap_with_frames_for(object->heap);
    object->awaits_frames = runtime && runtime->options.walks_at_safepoint;
    this_thread.awaits_frames |= object->awaits_frames;
    tenure_stack *language = object->awaits_frames ? NULL : walk_language_stack(object->heap);
    object->language = language;
    thread_exit_watch_in_hook();
    bool was_kept =
        sampler_record((sampling_thread){&this_thread.stack, &this_thread.id}, object, now_ns);
    language_stack_give_back(language);
    sampler_note_sample_cost(recorder_age_ns() - now_ns);
    return was_kept;
}

bool offer(sampled_object object, int64_t now_ns) {
    bool is_sampled = object.odds.probability > 0 && object.address;
    if (!is_usable(object.heap) || !enter_hook()) {
        if (is_sampled && this_thread.activity != IN_OWN_WORK) {
            sampler_note_dropped_sample();
        }
        return false;
    }
    is_sampled = is_sampled && take_sample(&object, now_ns);
    attend_to_rotation(now_ns);
    leave_hook();
    return is_sampled;
}

/* For an object whose odds are those of the finest interval. */
__attribute__((always_inline)) static inline bool offer_candidate(sampled_object *object,
                                                                  int64_t now_ns) {
    if (object->odds.probability > 0) {
        sampler_thin_to_context(object, (uintptr_t)__builtin_frame_address(0));
    }
    return offer(*object, now_ns);
}

#define OBJECT                                                \
    .heap = heap, .address = (uintptr_t)object, .size = size, \
    .moves_at_start = heap ? heap->moves : 0,                 \
    .caller = (uintptr_t)CALLER_OR_RETURN_ADDRESS(caller)

/* By the thread's countdown */

__attribute__((noinline)) static bool count_down(sampled_object object) {
    int64_t now_ns = recorder_age_ns();
    double interval = sampler_finest_interval();
    join_recording();
    object.odds = gap_decide(&this_thread.gap, tenure_countdown, object.size, interval);
    tenure_countdown =
        gap_draw(&this_thread.gap, interval, longest_countdown(now_ns, BUSY_COUNTDOWN));
    return offer_candidate(&object, now_ns);
}

__attribute__((noinline)) bool tenure_record_alloc(tenure_heap *heap, const void *object,
                                                   size_t size, const void *caller) {
    if (recorder.phase == PHASE_OFF) {
        join_recording();
        this_thread.gap.length = 0;
        tenure_countdown = gap_draw(&this_thread.gap, IDLE_INTERVAL, BUSY_COUNTDOWN);
        return false;
    }
    return count_down((sampled_object){OBJECT});
}

/* By the allocator's own countdown */

static byte_gap load_gap(const tenure_gap *gap) {
    byte_gap state;
    memcpy(&state, gap->state, sizeof state);
    join_recording();
    state.random = state.random ? state.random : random_next(&this_thread.gap.random);
    return state;
}

static void draw_gap(tenure_gap *gap, byte_gap *state, double interval, int64_t now_ns) {
    uint64_t countdown =
        recorder.phase == PHASE_OFF
            ? gap_draw(state, IDLE_INTERVAL, BUSY_COUNTDOWN)
            : gap_draw(state, interval, longest_countdown(now_ns, BUSY_OWN_COUNTDOWN));
    gap->bytes = countdown > 0 ? countdown - 1 : 0;
    memcpy(gap->state, state, sizeof *state);
}

__attribute__((noinline)) bool tenure_gap_alloc(tenure_heap *heap, tenure_gap *gap,
                                                const void *object, size_t size,
                                                const void *caller) {
    if (!gap) {
        return tenure_record_alloc(NULL, object, size, NULL);
    }
    if (size <= gap->bytes) {
        gap->bytes -= size;
        return false;
    }
    sampled_object offered = {OBJECT};
    int64_t now_ns = recorder_age_ns();
    byte_gap state = load_gap(gap);
    bool is_costly = heap && heap->has_costly_gaps;
    double interval = is_costly ? sampler_interval(SAMPLE_OBJECT) : sampler_finest_interval();
    offered.odds = gap_decide(&state, gap->bytes + 1, size, interval);
    draw_gap(gap, &state, interval, now_ns);
    return recorder.phase != PHASE_OFF &&
           (is_costly ? offer(offered, now_ns) : offer_candidate(&offered, now_ns));
}

/* By the embedder's own policy */

__attribute__((noinline)) bool tenure_record_sample(tenure_heap *heap, const void *object,
                                                    size_t size, double probability,
                                                    const void *caller) {
    if (recorder.phase == PHASE_OFF) {
        return false;
    }
    if (!(probability >= 1e-30 && probability <= 1)) {
        sampler_note_dropped_sample();
        return false;
    }
    if (is_usable(heap) && !heap->has_own_policy) {
        heap->has_own_policy = true;
    }
    sampled_object offered = {OBJECT};
    join_recording();
    offered.odds =
        odds_within_interval(&this_thread.gap.random, probability, size, sampler_finest_interval());
    return offer_candidate(&offered, recorder_age_ns());
}
