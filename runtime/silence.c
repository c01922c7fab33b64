/* Getting out of the way of a seccomp filter, before the host installs it. */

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
        sampler_is_free_within(SHORT_PATIENCE_NS); /* lets a sample that is under way finish */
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
    filter_leeway leeway =
        is_in_control && !tenure_is_silenced() ? seccomp_program_leeway(program) : LEEWAY_NONE;
    if (seccomp_filters_by_leeway[leeway]++ == 0 && leeway == LEEWAY_NONE) {
        fall_silent(is_in_control && is_recording_this_process());
    }
    if (is_in_control) {
        own_work_end(&work);
    }
    return (int)leeway;
}

static void withdraw(filter_leeway leeway) {
    own_work work;
    bool is_in_control = own_work_begin(&work, &recorder.control, LOCK_CONTROL);
    if (--seccomp_filters_by_leeway[leeway] == 0 && leeway == LEEWAY_NONE) {
        end_silence();
    }
    if (is_in_control) {
        own_work_end(&work);
    }
    tenure_process_ending(TENURE_ENDING_CALLED_OFF);
}

void tenure_seccomp_end(int token, bool was_installed) {
    if (token < LEEWAY_NONE || token > LEEWAY_FOR_A_THREAD) {
        return;
    }
    if (!was_installed) {
        withdraw((filter_leeway)token);
    } else if (token == LEEWAY_NONE) {
        memset(tenure_filter, 0, sizeof tenure_filter); /* so that no free looks for a sample */
    }
    tenure_background_resume();
}
