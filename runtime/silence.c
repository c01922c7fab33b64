/* Silences the recorder before the host installs a seccomp filter that forbids its calls. */

#include <stdatomic.h>
#include <string.h>
#include <tenure_host.h>

#include "core/own_work.h"
#include "core/seccomp.h"
#include "probes/locks/profiler.h"
#include "runtime/rotation.h"
#include "sampler/sampler.h"

static recorder_phase phase_before_silence;

/* The samples stay where they are, since the installation can still fail. */
static void fall_silent(bool may_write) {
    bool is_locked = may_write && lock_acquire(&rotation.lock, LOCK_ROTATION);
    if (is_locked && !rotation.has_ended) {
        rotate(END_STOP);
    }
    phase_before_silence = atomic_exchange(&recorder.phase, PHASE_OFF);
    locks_follow_recording(NULL);
    sampler_suspend(true);
    if (is_locked) {
        sampler_is_free_within(SHORT_TIMEOUT_NS); /* lets a sample that is under way finish */
        lock_release(&rotation.lock);
    }
}

static void end_silence(void) {
    sampler_suspend(false);
    recorder.phase = phase_before_silence;
    if (recorder.phase == PHASE_RECORDING) {
        locks_follow_recording(&recorder.settings.options);
    }
}

int tenure_seccomp_begin(const void *program) {
    tenure_background_pause();
    own_work work;
    bool is_in_control = own_work_begin(&work, &recorder.control, LOCK_CONTROL);
    filter_effect effect =
        is_in_control && !tenure_is_silenced() ? seccomp_filter_effect(program) : FILTER_FORBIDS;
    if (seccomp_filters_by_effect[effect]++ == 0 && effect == FILTER_FORBIDS) {
        fall_silent(is_in_control && is_recording_this_process());
    }
    if (is_in_control) {
        own_work_end(&work);
    }
    return (int)effect;
}

static void withdraw(filter_effect effect) {
    own_work work;
    bool is_in_control = own_work_begin(&work, &recorder.control, LOCK_CONTROL);
    if (--seccomp_filters_by_effect[effect] == 0 && effect == FILTER_FORBIDS) {
        end_silence();
    }
    if (is_in_control) {
        own_work_end(&work);
    }
    tenure_process_ending(TENURE_ENDING_CALLED_OFF);
}

void tenure_seccomp_end(int token, bool was_installed) {
    if (token < FILTER_FORBIDS || token > FILTER_ALLOWS_THREAD) {
        return;
    }
    if (!was_installed) {
        withdraw((filter_effect)token);
    } else if (token == FILTER_FORBIDS) {
        memset(tenure_filter, 0, sizeof tenure_filter); /* so that no free looks for a sample */
    }
    tenure_background_resume();
}
