/* The slow paths behind the header's inline functions. */

#include "base/chance.h"
#include "runtime/background.h"
#include "runtime/heaps.h"
#include "runtime/rotation.h"
#include "runtime/thread_exit.h"

static void join_recording(uint32_t epoch) {
    uint64_t seed = recorder.thread_seeds++;
    this_thread.epoch = epoch;
    this_thread.id = 0;
    this_thread.gap.random = random_next(&seed);
}

/* The time is stored only after a pause, so that busy threads do not fight over it. */
static uint32_t longest_countdown(int64_t now_ns) {
    if (now_ns - recorder.pause_ended_ns < 2 * NS_PER_MS) {
        return BUSY_COUNTDOWN;
    }
    recorder.pause_ended_ns = now_ns;
    return CALM_COUNTDOWN;
}

static sample_odds draw(size_t size, int64_t now_ns) {
    uint32_t epoch = recorder.epoch;
    if (this_thread.epoch != epoch) {
        join_recording(epoch);
    }
    double interval = recorder.sampler.control.interval;
    sample_odds odds = gap_decide(&this_thread.gap, tenure_countdown, size, interval);
    tenure_countdown = gap_draw(&this_thread.gap, interval, longest_countdown(now_ns));
    return odds;
}

static void attend_to_rotation(int64_t now_ns) {
    if (!background_is_running()) {
        rotate_if_due(now_ns);
    } else if (rotation_sees_jump()) {
        background_wake();
    }
}

__attribute__((noinline)) static bool offer(const tenure_heap *heap, const void *object,
                                            size_t size, const void *caller) {
    int64_t now_ns = recorder_age_ns();
    sample_odds odds = draw(size, now_ns);
    bool is_sampled = odds.probability > 0 && object;
    if (this_thread.activity != IN_HOST || !heap) {
        recorder.sampler.dropped_samples += is_sampled && this_thread.activity != IN_OWN_WORK;
        return false;
    }
    this_thread.activity = IN_HOOK;
    if (is_sampled) {
        thread_exit_watch_in_hook();
        is_sampled = sampler_record(
            &recorder.sampler, (sampling_thread){&this_thread.stack, &this_thread.id},
            &(sampled_object){heap->id, (uintptr_t)object, size, odds, (uintptr_t)caller}, now_ns);
    }
    attend_to_rotation(now_ns);
    this_thread.activity = IN_HOST;
    return is_sampled;
}

__attribute__((noinline)) bool tenure_record_alloc(tenure_heap *heap, const void *object,
                                                   size_t size, const void *caller) {
    if (recorder.phase == PHASE_OFF) {
        /* Every allocation comes here meanwhile, so that a start misses none. */
        tenure_countdown = 0;
        this_thread.gap.length = 0;
        return false;
    }
    return offer(heap, object, size, caller ? caller : __builtin_return_address(0));
}

void tenure_record_free(tenure_heap *heap, const void *object) {
    if (heap) {
        uint8_t activity = this_thread.activity;
        this_thread.activity = IN_HOOK;
        sampler_release(&recorder.sampler, heap->id, (uintptr_t)object);
        this_thread.activity = activity;
    }
}

static bool is_sample(const tenure_heap *heap, const void *object) {
    return heap && tenure_maybe_sampled(object) &&
           sample_table_contains(&recorder.sampler.table, heap->id, (uintptr_t)object);
}

void tenure_move(tenure_heap *heap, const void *object, const void *new_address) {
    sampler *samples = &recorder.sampler;
    if (!is_sample(heap, object)) {
        return;
    }
    if (this_thread.activity != IN_HOST) { /* this thread may hold the lock */
        samples->dropped_samples +=
            sample_table_release(&samples->table, heap->id, (uintptr_t)object);
        return;
    }
    this_thread.activity = IN_HOOK;
    sampler_move(samples, heap->id, (uintptr_t)object, (uintptr_t)new_address);
    this_thread.activity = IN_HOST;
}

void tenure_round_up(tenure_heap *heap, const void *object, size_t usable_size) {
    if (is_sample(heap, object) && this_thread.activity == IN_HOST) {
        this_thread.activity = IN_HOOK;
        sampler_round_up(&recorder.sampler, heap->id, (uintptr_t)object, usable_size);
        this_thread.activity = IN_HOST;
    }
}
