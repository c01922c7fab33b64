/* Starts and stops the recording of a running process. The library was then loaded by dlopen, and
 * no call finds its hooks, so it points the process's imports and look-ups at them, and later back.
 */
#include "platform/attachment.h"

#include <signal.h>
#include <stdatomic.h>
#include <tenure_host.h>

#include "adapters/malloc/environment.h"
#include "adapters/malloc/hooks.h"
#include "adapters/python/adapter.h"
#include "allocators/allocator.h"
#include "base/phrases.h"
#include "platform/os.h"
#include "platform/preloading.h"
#include "platform/process.h"

INTERPOSED attachment_block tenure_attachment;

/* The hooks */

#define COUNT_ONE(...) +1 /* NOLINT: a part of a sum */

enum { MAX_HOOKS = 0 C_HOOKS(COUNT_ONE) NEW_FORMS(COUNT_ONE) DELETE_FORMS(COUNT_ONE) };

static redirection hooks[MAX_HOOKS];
static size_t hook_count;

/* Only the function that a hook calls is replaced by it, so every caller keeps its allocator. A
 * function of the program's own comes before a preloaded one too. */
static void add_hook(const char *name, void *called) {
    loaded_module home = libc_module_at(called);
    if (home.link_map && home.link_map->l_prev && !share_a_module(called, hooks)) {
        hooks[hook_count++] = (redirection){name, called, libc_exported_function(hooks, name)};
    }
}

/* A child that is forked while another thread walks the modules keeps the loader's lock for good.
 * So forks and changes of the hooks take turns, as far as a short wait allows. */
static _Atomic int forks_under_way;
static _Atomic bool are_hooks_changing;

#define LONGEST_TURN_NS (200 * NS_PER_MS)

static void before_fork(void) {
    forks_under_way++;
    int64_t deadline_ns = are_hooks_changing ? os_monotonic_ns() + LONGEST_TURN_NS : 0;
    while (are_hooks_changing && os_monotonic_ns() < deadline_ns) {
        os_yield();
    }
}

static void after_fork_in_parent(void) {
    forks_under_way--;
}

static void await_turn(void) {
    int64_t deadline_ns = os_monotonic_ns() + LONGEST_TURN_NS;
    are_hooks_changing = true;
    while (forks_under_way > 0 && os_monotonic_ns() < deadline_ns) {
        are_hooks_changing = false;
        os_yield();
        are_hooks_changing = true;
    }
}

static bool install_hooks(bool watches_locks) {
    if (!was_loaded_late()) {
        return true;
    }
#define ADD(name) add_hook(#name, next.name);
#define ADD_OPERATOR(name, basic_name) add_hook(#name, allocators_operator(#name));
    MEMORY_HOOKS(ADD)
    ADD(calloc)
    PROCESS_HOOKS(ADD)
    ADD(execveat)
    NEW_FORMS(ADD_OPERATOR)
    DELETE_FORMS(ADD_OPERATOR)
    if (watches_locks) {
        LOCK_HOOKS(ADD)
        CLOCKED_LOCK_HOOKS(ADD)
    }
    await_turn();
    bool is_whole = libc_interpose(hooks, hook_count);
    hook_allocator_extensions();
    are_hooks_changing = false;
    return is_whole;
}

static void remove_hooks(void) {
    if (hook_count > 0) {
        await_turn();
        unhook_allocator_extensions();
        libc_undo_redirections(hooks, hook_count);
        hook_count = 0;
        are_hooks_changing = false;
    }
}

/* Attaching */

/* Python's sites are judged against resident memory, to which each of its samples adds half a
 * kilobyte. More of them would hide whether the heap itself grows. */
enum { LEAST_PYTHON_INTERVAL = 8 << 10 };

static bool begin_change(attachment_state from) {
    uint32_t expected = from;
    bool may =
        atomic_compare_exchange_strong(&tenure_attachment.state, &expected, ATTACHMENT_CHANGING);
    copy_text(tenure_attachment.error, sizeof tenure_attachment.error,
              may ? "" : "another tenure command came first");
    return may;
}

static tenure_status end_change(tenure_status status, attachment_state state) {
    copy_text(tenure_attachment.error, sizeof tenure_attachment.error,
              status == TENURE_OK ? "" : tenure_last_error());
    tenure_attachment.state = state;
    return status;
}

static int attach(const char *options, uint64_t run_id, const char *library) {
    if (!begin_change(ATTACHMENT_OFF) && !begin_change(ATTACHMENT_STOPPED)) {
        return TENURE_BUSY;
    }
    set_up_adapter();
    await_detaching_thread();
    remove_hooks();
    process_inspect_sandbox();
    tenure_late_start start = {sizeof start,
                               options,
                               run_id,
                               install_hooks,
                               .measure_malloc = usage_of_malloc(next.malloc),
                               .least_interval = python_is_present() ? LEAST_PYTHON_INTERVAL : 0};
    tenure_status status = tenure_attach(&start);
    if (status != TENURE_OK) {
        remove_hooks();
        return end_change(status, ATTACHMENT_OFF);
    }
    carry_across_exec(library, options, run_id, start.leaves_out_children);
    uint64_t token = tenure_ignore_begin(); /* a sample would walk frames that may be half made */
    python_start();
    tenure_ignore_end(token);
    tenure_attachment.run_id = run_id;
    tenure_attachment.attached_pid = getpid();
    return end_change(status, ATTACHMENT_ON);
}

/* Detaching. The hooks stay until the last chunk is written, which would otherwise lack the latest
 * frees, and until its thread has gone, which would otherwise meet a new seccomp filter. */

enum { THREAD_IS_STARTING = -1 };

static _Atomic int detaching_thread;

void await_detaching_thread(void) {
    const int64_t longest_ns = 5 * NS_PER_S;
    int64_t deadline_ns = detaching_thread ? os_monotonic_ns() + longest_ns : 0;
    for (int thread = 0; (thread = detaching_thread) && os_monotonic_ns() < deadline_ns;) {
        if (thread != THREAD_IS_STARTING && !os_thread_exists(thread)) {
            detaching_thread = 0;
        } else {
            os_wait(&tenure_attachment.state, tenure_attachment.state, NS_PER_MS);
        }
    }
}

static void stop_recording(void) {
    tenure_status status = tenure_detach();
    if (status == TENURE_BUSY) {
        end_change(status, ATTACHMENT_ON);
        return;
    }
    python_stop();
    stop_carrying();
    end_change(status == TENURE_NOT_RECORDING ? TENURE_OK : status, ATTACHMENT_STOPPED);
}

static void *stop_in_own_thread(void *unused) {
    detaching_thread = os_thread_id();
    os_name_thread(DETACHING_THREAD);
    process_leave_descriptor_table(false);
    stop_recording();
    return unused;
}

/* A search and a chunk take long, so the caller waits for them only if it can have no thread. The
 * new one inherits a mask in which every signal is blocked. */
static int stop(void) {
    if (!begin_change(ATTACHMENT_ON)) {
        return TENURE_BUSY;
    }
    process_inspect_sandbox(); /* the new thread would take one of the host's descriptors for it */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    detaching_thread = THREAD_IS_STARTING;
    uint64_t token = tenure_ignore_begin();
    int error = next.pthread_create(&thread, NULL, stop_in_own_thread, NULL);
    tenure_ignore_end(token);
    if (error) {
        detaching_thread = 0;
        stop_recording();
    } else {
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return TENURE_OK;
}

static int unhook(void) {
    if (!begin_change(ATTACHMENT_STOPPED)) {
        return TENURE_BUSY;
    }
    await_detaching_thread();
    remove_hooks();
    return end_change(TENURE_OK, ATTACHMENT_OFF);
}

/* A child has none of its parent's threads, so whatever they had begun is left to its own detach.
 */
static void settle_in_child(void) {
    forks_under_way = detaching_thread = 0;
    are_hooks_changing = false;
    if (tenure_attachment.state == ATTACHMENT_CHANGING) {
        tenure_attachment.state = ATTACHMENT_ON;
    }
}

void offer_attachment(bool is_recording) {
    const char *run = is_recording ? secure_getenv(RUN_VARIABLE) : NULL;
    pthread_atfork(before_fork, after_fork_in_parent, settle_in_child);
    tenure_attachment.run_id = run ? strtoull(run, NULL, 10) : 0;
    tenure_attachment.state = is_recording ? ATTACHMENT_ON : ATTACHMENT_OFF;
    tenure_attachment.attach = attach;
    tenure_attachment.stop = stop;
    tenure_attachment.unhook = unhook;
    tenure_attachment.version = ATTACHMENT_VERSION;
}
