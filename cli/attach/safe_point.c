#include "cli/attach/safe_point.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/phrases.h"
#include "cli/attach/obstacles.h"
#include "cli/attach/stack_walk.h"
#include "platform/os.h"
#include "platform/text_file.h"

enum { PAUSE_US = 200, MAX_FRAMES = 512 };

/* tenure's thread lasts only as long as the one that starts it, so the main one is preferred. */
#define MAIN_THREAD_ALONE_NS (100 * NS_PER_MS)

/* libc calls other code from these, with a lock that the loading needs, or on the way out. */
static const char *const locking_functions[] = {
    "dl_iterate_phdr", "fork", "exit", "quick_exit", "malloc", "calloc", "realloc", "free"};

typedef struct rejected_wait {
    int tid;
    uintptr_t sp, pc;
} rejected_wait;

typedef struct point_search {
    target *self;
    stack_walker *walker;
    address_range libc;
    uintptr_t spare_code, errno_function;
    LIST(address_range) unsafe_code;
    LIST(rejected_wait) rejected; /* another stop would only begin their timeouts again */
    const char *complaint;        /* about the latest thread that was stopped or passed over */
    char *refusal;                /* why the search has ended for good */
} point_search;

/* The code that must not be on the stack */

static bool is_unsafe_module(const target *self, const target_module *module) {
    return module->is_loader || strstr(basename(module->path), "libtenure") ||
           (!module->is_program && target_symbol(self, module, "malloc").start);
}

static void survey_code(point_search *search) {
    const target *self = search->self;
    const target_module *libc = target_libc(self);
    search->unsafe_code.count = 0;
    search->spare_code = 0;
    search->libc = libc ? libc->range : (address_range){0};
    search->errno_function = target_symbol(self, libc, "__errno_location").start;
    for (size_t i = 0; i < sizeof locking_functions / sizeof *locking_functions; i++) {
        APPEND(search->unsafe_code) = target_symbol(self, libc, locking_functions[i]);
    }
    for (size_t i = 0; i < self->modules.count; i++) {
        const target_module *each = &self->modules.items[i];
        if (each != libc && is_unsafe_module(self, each)) {
            APPEND(search->unsafe_code) = each->range;
        }
        bool stays_loaded = each == libc || each->is_loader || each->is_program;
        if (stays_loaded && each->spare_size >= thread_stub_size()) {
            search->spare_code = each->spare_code;
        }
    }
}

/* The frames */

static bool is_unsafe_code(const point_search *search, uintptr_t address) {
    for (size_t i = 0; i < search->unsafe_code.count; i++) {
        if (range_contains(search->unsafe_code.items[i], address)) {
            return true;
        }
    }
    return false;
}

typedef struct stack_check {
    const point_search *search;
    size_t frames;
    uintptr_t outermost;
    const char *complaint;
} stack_check;

static bool check_frame(void *context, uintptr_t address, bool is_below_signal) {
    stack_check *check = context;
    check->outermost = address;
    check->complaint = is_below_signal ? "in a signal's handler"
                       : is_unsafe_code(check->search, address)
                           ? "called from the loader or the allocator"
                           : NULL;
    return ++check->frames < MAX_FRAMES && !check->complaint;
}

/* The stack */

/* The main thread's grows on demand, and another's lies above a guard. A coroutine's may be any
 * memory, with data beneath it. */
static bool has_room(const target *self, uintptr_t sp) {
    for (size_t i = 1; i < self->mappings.count; i++) {
        const target_mapping *each = &self->mappings.items[i];
        struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
        if (range_contains(each->range, sp) && each->is_main_stack) {
            prlimit(self->process.pid, RLIMIT_STACK, NULL, &limit);
            return each->range.end - sp + BORROWED_STACK_SIZE < limit.rlim_cur;
        }
        if (range_contains(each->range, sp)) {
            return !each[-1].is_accessible && each[-1].range.end == each->range.start &&
                   sp - each->range.start >= BORROWED_STACK_SIZE;
        }
    }
    return false;
}

static bool is_on_main_stack(const target *self, uintptr_t sp) {
    bool is_on_it = false;
    for (size_t i = 0; i < self->mappings.count; i++) {
        is_on_it |= self->mappings.items[i].is_main_stack &&
                    range_contains(self->mappings.items[i].range, sp);
    }
    return is_on_it;
}

/* NULL at a safe point. Where unwind data ends, as in a JIT's code, the rest is taken on trust. */
static const char *complaint_about(const point_search *search, const borrowed_thread *thread) {
    uintptr_t pc = machine_pc(&thread->saved.general);
    uintptr_t sp = machine_sp(&thread->saved.general);
    if (is_unsafe_code(search, pc) ||
        (thread->call.number == NO_CALL ? range_contains(search->libc, pc)
                                        : !call_is_safe_point(&thread->call))) {
        return "inside the C library, the loader or the allocator";
    }
    stack_check check = {.search = search};
    if (has_room(search->self, sp)) {
        walk_frames(search->walker, thread, check_frame, &check);
    }
    /* The main stack begins in the program, and one that makecontext has put on it in libc. */
    bool is_inner_stack = check.frames < MAX_FRAMES && is_on_main_stack(search->self, sp) &&
                          range_contains(search->libc, check.outermost + 1);
    return check.complaint                       ? check.complaint
           : check.frames == 0 || is_inner_stack ? "on a small stack, or a coroutine's"
                                                 : NULL;
}

/* The search */

static bool is_worth_a_stop(point_search *search, int tid, const waiting_call *call) {
    if (after_prefix(status_of_thread(tid).name, "tenure") && tid != search->self->process.pid) {
        return false;
    }
    if (call->number == NO_CALL) {
        return true;
    }
    for (size_t i = 0; i < search->rejected.count; i++) {
        const rejected_wait *each = &search->rejected.items[i];
        if (each->tid == tid && each->sp == call->sp && each->pc == call->pc) {
            return false;
        }
    }
    if (!call_is_safe_point(call)) {
        search->complaint = "waiting for a lock, or in a call that must not be interrupted";
    }
    return call_is_safe_point(call);
}

/* Returns 0 with the thread borrowed, -EAGAIN to go on, or why the search ends. */
static int try_thread(point_search *search, int tid, borrowed_thread *thread) {
    waiting_call before = call_in_progress(tid);
    int error = is_worth_a_stop(search, tid, &before) ? thread_stop(thread, tid, &before) : -EAGAIN;
    if (error) {
        bool is_gone = error == -ESRCH || has_ended(status_of_thread(tid));
        return is_gone ? -EAGAIN : error;
    }
    if ((search->refusal = why_filter_forbids(tid))) {
        thread_begin_wait_again(thread);
        thread_release(thread);
        return -ECANCELED;
    }
    const char *complaint = complaint_about(search, thread);
    if (!complaint && thread_prepare_calls(thread, search->self->memory, search->spare_code,
                                           search->errno_function) == 0) {
        return 0;
    }
    thread_release(thread);
    search->complaint = complaint ? complaint : "where its memory could not be written";
    if (thread->call.is_waiting && before.sp == machine_sp(&thread->saved.general)) {
        APPEND(search->rejected) = (rejected_wait){tid, before.sp, before.pc};
    }
    return -EAGAIN;
}

static int try_threads(point_search *search, bool only_first, borrowed_thread *thread) {
    id_list threads = only_first ? (id_list){0} : threads_of(search->self->process.pid);
    int error = only_first ? try_thread(search, search->self->tid, thread) : -EAGAIN;
    for (size_t i = 0; i < threads.count && error == -EAGAIN; i++) {
        error = try_thread(search, threads.items[i], thread);
    }
    free(threads.items);
    return error == -EAGAIN && !process_is_running(search->self->process) ? -ESRCH : error;
}

/* Stacks and modules come and go, so what is known of them is renewed now and then. */
static int search_until(point_search *search, int64_t deadline_ns, borrowed_thread *thread) {
    int error = -EAGAIN;
    for (bool is_first = true; error == -EAGAIN && os_monotonic_ns() < deadline_ns;
         is_first = false) {
        if (!is_first) {
            target_refresh(search->self);
        }
        survey_code(search);
        search->walker = search->spare_code ? walker_open(search->self) : NULL;
        error = search->walker ? -EAGAIN : -ENOEXEC;
        int64_t end_ns = os_monotonic_ns() + (is_first ? MAIN_THREAD_ALONE_NS : NS_PER_S);
        while (error == -EAGAIN && os_monotonic_ns() < end_ns &&
               (error = try_threads(search, is_first, thread)) == -EAGAIN) {
            usleep(PAUSE_US);
        }
        walker_close(search->walker);
    }
    return error;
}

char *borrow_thread(target *self, int deadline_s, borrowed_thread *thread) {
    char *cause = why_filters_are_unknown(self);
    if (cause) {
        return cause;
    }
    point_search search = {.self = self, .complaint = "out of reach"};
    int error = search_until(&search, os_monotonic_ns() + deadline_s * NS_PER_S, thread);
    free(search.unsafe_code.items);
    free(search.rejected.items);
    switch (error) {
    case 0:
    case -ECANCELED:
        return search.refusal;
    case -EAGAIN:
        return format_string("no thread came to a safe point in %d s, and the last was %s; it runs "
                             "on unchanged, so try again when it does other work",
                             deadline_s, search.complaint);
    case -ETIMEDOUT:
        return copy_string("it is frozen, or stuck in the kernel; try again when it runs");
    case -ENOEXEC:
        return process_is_running(self->process)
                   ? copy_string("its code has changed or has no room for a call; try again, or "
                                 "start it with 'tenure run'")
                   : why_not_traceable(self, -ESRCH);
    default:
        return why_not_traceable(self, error);
    }
}

char *why_call_failed(const borrowed_thread *thread) {
    switch (thread->failure) {
    case -ESRCH:
        return copy_string("it has ended");
    case -ETIMEDOUT:
        return format_string(
            "its thread %d is still waiting, most likely for the loader's lock; it "
            "will go on by itself once it has that",
            thread->tid);
    case -EFAULT:
        return format_string("a call crashed in its thread %d, which was put back as it was",
                             thread->tid);
    default:
        return format_string("its thread %d could not make a call: %s", thread->tid,
                             strerror(-thread->failure));
    }
}
