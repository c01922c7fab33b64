/* How a recording begins and ends: start, stop, fork and exit. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenure_host.h>

#include "base/chance.h"
#include "core/fork.h"
#include "core/last_error.h"
#include "core/own_work.h"
#include "probes/locks/profiler.h"
#include "probes/usage/profiler.h"
#include "runtime/background.h"
#include "runtime/rotation.h"
#include "runtime/thread_exit.h"
#include "sampler/sampler.h"
#include "writer/escapes.h"

static unsigned starts; /* that have had no stop yet */

/* The next allocation on this thread draws afresh. Other threads' gaps stay valid as they are. */
static void reseed(uint64_t seed) {
    recorder.thread_seeds = random_next(&seed);
    tenure_countdown = 0;
    this_thread.gap.length = 0;
}

static bool begin_sampling(uint64_t seed) {
    assert(lock_is_held(LOCK_CONTROL));
    recorder.is_detached = false;
    recorder.epoch++;
    recorder.pause_ended_ns = 0;
    recorder.start_ns = os_monotonic_ns();
    rotation.wall_start_ns = os_wall_ns();
    reseed(seed);
    return sampler_open(&recorder.rules);
}

/* What the fixed tables leave of the memory cap is split between stacks and their blobs. */
static void begin_recording(uint64_t seed) {
    assert(lock_is_held(LOCK_CONTROL));
    const tenure_options *options = &recorder.settings.options;
    size_t spare = options->max_memory - sizeof recorder - sizeof rotation;
    for (int number = 0; number < SAMPLER_TABLES; number++) {
        spare -= sampler_table_memory(number).end - sampler_table_memory(number).start;
    }
    sampler_configure(options, spare / 2);
    sampler_set_least_interval((double)recorder.settings.least_interval);
    checkpointer_reset(&rotation.checkpointer, spare / 2);
    schedule_start(&rotation.schedule, options->rotate_seconds, options->budget_percent, seed);
    rotation.last_chunk_ns = 0;
    rotation.written_chunks = rotation.failed_chunks = 0;
    rotation.share = (disk_share){.max_disk = options->max_disk};
    rotation.has_ended = rotation.was_searched_before_exit = false;
    locks_follow_recording(options);
    recorder.hooks_rotate = !options->rotates_only_on_poll;
    recorder.pid = os_process_id();
    recorder.phase = PHASE_RECORDING;
}

static void end_sampling(void) {
    assert(lock_is_held(LOCK_CONTROL));
    recorder.phase = PHASE_OFF;
    sampler_close();
    locks_follow_recording(NULL);
    profilers_forget_unwritten();
    recorder.sees_whole_process = false;
}

/* Fork */

static bool parent_was_recording;

static void halt_in_child(void) {
    parent_was_recording = atomic_exchange(&recorder.phase, PHASE_OFF) == PHASE_RECORDING;
    background_forget_after_fork();
}

static void restart_in_child(void) {
    rotation.lock = (timed_lock){0};
    rotation.inherited_bytes += sampler_close_after_fork();
    search_forget();
    language_stack_pool_reset(&recorder.language_stacks);
    recorder.is_left_out |= parent_was_recording && recorder.settings.leaves_out_children;
    if (parent_was_recording && recorder.is_left_out) {
        recording_folder_close(&rotation.folder); /* or its parent would seem to run on in it */
    }
    if (!parent_was_recording || recorder.is_left_out) {
        return;
    }
    uint64_t seed = recorder.thread_seeds + (fork_count << 32);
    recording_folder_identify(&rotation.folder);
    recorder.was_forked = true;
    if (begin_sampling(seed)) {
        begin_recording(seed);
        background_start_if_wanted(false);
    }
}

/* Start */

void tenure_start_early(void) {
    own_work work;
    if (own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        if (recorder.phase == PHASE_OFF && !tenure_is_silenced() &&
            begin_sampling(os_random_seed())) {
            recorder.sees_whole_process = true;
            recorder.phase = PHASE_EARLY;
        }
        own_work_end(&work);
    }
}

/* Programs that are started past the hooks find the variable, and stay out. Shells have a setenv of
 * their own, which is not ready before main. */
static bool claim_only_process(void) {
    void *libc =
        dlopen(libc_module_at(libc_own_address()).link_map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(setenv) *set_variable = dlsym(libc, "setenv");
    phrase own_id = make_phrase("%d", os_process_id());
    if (set_variable) {
        set_variable(ONLY_PROCESS_VARIABLE, own_id.text, false);
    }
    const char *claimed = secure_getenv(ONLY_PROCESS_VARIABLE);
    return !claimed || strcmp(claimed, own_id.text) == 0;
}

static tenure_status open_folder(uint64_t run_id) {
    const char *directory = recorder.settings.directory;
    rotation.folder.run_id = run_id;
    recording_folder_identify(&rotation.folder);
    int error = has_sink() ? 0 : recording_folder_open(&rotation.folder, directory);
    return error ? fail_with(TENURE_CANNOT_WRITE, "cannot write in %s: %s", directory,
                             os_error_text(error))
                 : TENURE_OK;
}

static tenure_status take_options(const tenure_options *options) {
    settings *chosen = &recorder.settings;
    const char *list = secure_getenv(SETTINGS_VARIABLE);
    settings_init(chosen);
    if (options && !settings_take_struct(chosen, options)) {
        return fail_with(TENURE_BAD_OPTION, "%s", chosen->error);
    }
    if (list && !settings_take_list(chosen, list)) {
        return fail_with(TENURE_BAD_OPTION, "in " SETTINGS_VARIABLE ", %s", chosen->error);
    }
    recorder.is_left_out =
        chosen->leaves_out_children && chosen->options.lasts_until_exit && !claim_only_process();
    return recorder.is_left_out ? TENURE_NOT_RECORDING
                                : open_folder(parse_run_id(secure_getenv(RUN_VARIABLE)));
}

static void prepare_process(void) {
    follow_forks(FORK_HALT, halt_in_child);
    follow_forks(FORK_RECORDING, restart_in_child);
    rule_cache_load_learner(&recorder.rules);
    thread_exit_set_up(background_note_thread_exit);
    libc_prepare_thread_list();
    process_boot_id(rotation.boot_id);
    snprintf(rotation.command, sizeof rotation.command, "%s", program_invocation_short_name);
    recorder.seccomp_filters = process_own_seccomp_filters();
    rotation.inherited_bytes = rotation.older_bytes = 0;
    rotation.measure_malloc = NULL;
    recorder.was_forked = false;
}

static tenure_status begin(void) {
    uint64_t seed = recorder.settings.options.seed;
    seed = seed ? seed : os_random_seed();
    if (recorder.phase == PHASE_EARLY) {
        reseed(seed);
        this_thread.gap.random = seed;
    } else if (!begin_sampling(seed)) {
        return TENURE_NO_MEMORY;
    }
    begin_recording(seed);
    return TENURE_OK;
}

static tenure_status start(const tenure_options *options) {
    tenure_status status = take_options(options);
    if (status != TENURE_OK) {
        return status;
    }
    prepare_process();
    return begin();
}

static tenure_status start_late(tenure_late_start *late) {
    settings *chosen = &recorder.settings;
    uint64_t older_bytes = process_own_memory().anonymous_bytes;
    settings_init(chosen);
    if (!settings_take_list(chosen, late->list)) {
        return fail_with(TENURE_BAD_OPTION, "%s", chosen->error);
    }
    chosen->options.lasts_until_exit = true;
    chosen->least_interval = late->least_interval;
    late->leaves_out_children = chosen->leaves_out_children;
    recorder.is_left_out = false;
    tenure_status status = open_folder(late->run_id);
    if (status != TENURE_OK) {
        return status;
    }
    prepare_process();
    process_restore_name(rotation.command, sizeof rotation.command);
    rotation.older_bytes = older_bytes ? older_bytes : 1;
    rotation.measure_malloc = late->measure_malloc;
    if (!late->install_hooks(chosen->options.locks)) {
        recording_folder_close(&rotation.folder);
        return fail_with(TENURE_NOT_RECORDING, "a policy keeps its calls from being redirected");
    }
    return begin();
}

/* With `late`, in place of `options`. */
static tenure_status start_or_join(const tenure_options *options, tenure_late_start *late) {
    own_work work;
    if (!own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        return explain(TENURE_BUSY);
    }
    tenure_status status = TENURE_OK;
    if (recorder.phase == PHASE_RECORDING) {
        starts += !late;
        status = late ? TENURE_BUSY : TENURE_OK;
    } else if (tenure_is_silenced()) {
        status = fail_with(TENURE_CANNOT_WRITE, "a seccomp filter forbids tenure's system calls");
    } else if ((status = late ? start_late(late) : start(options)) == TENURE_OK) {
        starts = 1;
        background_start_if_wanted(process_own_thread_count() > 1);
    } else {
        end_sampling();
    }
    own_work_end(&work);
    return explain(status);
}

bool tenure_records_python(void) {
    return recorder.phase == PHASE_RECORDING && !recorder.settings.leaves_out_python;
}

tenure_status tenure_start(const tenure_options *options) {
    return start_or_join(options, NULL);
}

tenure_status tenure_attach(tenure_late_start *late) {
    return late && settings_understands(late, late->struct_size, sizeof *late) && late->list &&
                   late->install_hooks
               ? start_or_join(NULL, late)
               : fail_with(TENURE_BAD_OPTION, "a late start needs its size, a list and its hooks");
}

/* Programs that escape */

const char *tenure_recording_folder(void) {
    return recorder.phase == PHASE_RECORDING && !has_sink() ? rotation.folder.root : NULL;
}

void tenure_note_escape(const char *program, const char *cause) {
    bool has_never_started = recorder.epoch == 0 && !rotation.folder.root[0];
    tenure_options as_preloaded = {sizeof as_preloaded, .lasts_until_exit = true};
    if (program && (tenure_recording_folder() || (has_never_started && !tenure_is_silenced() &&
                                                  take_options(&as_preloaded) == TENURE_OK))) {
        escapes_note(&rotation.folder, program, cause);
    }
}

/* Stop */

static tenure_status stop(uintptr_t stack_pointer, bool is_detach) {
    bool is_last = starts == 1 || is_detach;
    if (is_last && recorder.settings.options.lasts_until_exit && !is_detach) {
        return TENURE_NOT_RECORDING; /* the caller has no start of its own left */
    }
    if (is_last) {
        background_stop();
    }
    if (!lock_acquire(&rotation.lock, LOCK_ROTATION)) {
        return TENURE_BUSY;
    }
    starts = is_last ? 0 : starts - 1;
    rotation.is_detaching = is_detach;
    if (is_last || search_needs_safepoint()) {
        search_at_end((search_occasion){stack_pointer, .is_safepoint = !is_detach});
    }
    tenure_status status = rotate(is_last ? END_STOP : END_NONE);
    rotation.is_detaching = false;
    if (is_last) {
        end_sampling();
        checkpointer_reset(&rotation.checkpointer, 0);
        recording_folder_close(&rotation.folder);
        recorder.is_detached = is_detach;
    }
    lock_release(&rotation.lock);
    return status;
}

static tenure_status stop_in_control(bool is_detach) {
    own_work work;
    if (!own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        return explain(TENURE_BUSY);
    }
    tenure_status status =
        is_recording_this_process() ? stop(HOST_STACK_POINTER(), is_detach) : TENURE_NOT_RECORDING;
    own_work_end(&work);
    announce_rotation();
    return explain(status);
}

tenure_status tenure_stop(void) {
    return stop_in_control(false);
}

tenure_status tenure_detach(void) {
    return stop_in_control(true);
}

/* At exit, and when a plug-in that has the static library in it is unloaded. The low priority lets
 * such a program's own destructors run first. */
__attribute__((destructor(101))) static void end_with_process(void) {
    note_process_ending(TENURE_ENDING_EXIT, true);
    if (recorder.is_detached) {
        if (lock_try(&recorder.control, LOCK_CONTROL)) {
            thread_exit_tear_down();
            lock_release(&recorder.control);
        }
        return;
    }
    own_work work;
    if (!tenure_is_silenced() && recorder.pid == os_process_id() &&
        own_work_begin(&work, &recorder.control, LOCK_CONTROL)) {
        background_stop();
        thread_exit_tear_down();
        own_work_end(&work);
    }
}
