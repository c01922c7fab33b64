#include "platform/tracing/borrowed_thread.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/os.h"

_Static_assert(STUB_SIGNAL == SIGURG, "the stub needs it as a plain number");

#define STOP_TIMEOUT_NS (5 * NS_PER_S)
#define CALL_TIMEOUT_NS (10 * NS_PER_S)

enum { TEXTS_SIZE = 4 * OS_PATH_MAX, FRAME_ALIGNMENT = 64 };

static int trace(enum __ptrace_request request, int tid, uintptr_t address, const void *data) {
    return ptrace(request, tid, address, data) < 0 ? -errno : 0;
}

static int set_general(int tid, general_registers *registers) {
    return trace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &(struct iovec){registers, sizeof *registers});
}

static int get_general(int tid, general_registers *registers) {
    return trace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &(struct iovec){registers, sizeof *registers});
}

static int await_stop(int tid, int64_t deadline_ns, int *status) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (int found = 0; (found = waitpid(tid, status, __WALL | WNOHANG)) != tid;) {
        if (found < 0 || os_monotonic_ns() > deadline_ns) {
            return found < 0 ? -ESRCH : -ETIMEDOUT;
        }
        sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = 10 * NS_PER_MS});
    }
    return WIFSTOPPED(*status) ? 0 : -ESRCH;
}

/* That which the thread was about to get, if that is why it stopped. */
static uintptr_t signal_of(int status) {
    return status >> 16 == PTRACE_EVENT_STOP ? 0 : (uintptr_t)WSTOPSIG(status);
}

static int stop(borrowed_thread *thread, const waiting_call *before) {
    int tid = thread->tid;
    general_registers *registers = &thread->saved.general;
    int status = 0;
    int error = trace(PTRACE_SEIZE, tid, 0, NULL);
    error = error ? error : trace(PTRACE_INTERRUPT, tid, 0, NULL);
    error = error ? error : await_stop(tid, thread->stopped_ns + STOP_TIMEOUT_NS, &status);
    error = error ? error : get_general(tid, registers);
    if (error) {
        return error;
    }
    thread->call = machine_resume_call(tid, registers, before);
    set_general(tid, registers);
    if (signal_of(status) || WSTOPSIG(status) != SIGTRAP) {
        trace(PTRACE_DETACH, tid, 0, (void *)signal_of(status));
        return signal_of(status) ? -EAGAIN : -EBUSY;
    }
    return 0;
}

/* Ctrl-Z must not leave the thread stopped, and the stops are awaited as SIGCHLD. Where the tracer
 * may go first, the thread does not also wait for that to get a core. */
static void begin_hurry(borrowed_thread *thread) {
    signal(SIGCHLD, SIG_DFL);
    thread->tracer_mask = os_block_signals();
    thread->tracer_niceness = getpriority(PRIO_PROCESS, 0);
    setpriority(PRIO_PROCESS, 0, PRIO_MIN);
}

static void end_hurry(const borrowed_thread *thread) {
    setpriority(PRIO_PROCESS, 0, thread->tracer_niceness);
    os_restore_signals(thread->tracer_mask);
}

int thread_stop(borrowed_thread *thread, int tid, const waiting_call *before) {
    *thread = (borrowed_thread){.tid = tid, .stopped_ns = os_monotonic_ns()};
    begin_hurry(thread);
    int error = stop(thread, before);
    if (error) {
        end_hurry(thread);
    }
    return error;
}

static int save_vectors(borrowed_thread *thread) {
    thread_registers *saved = &thread->saved;
    for (size_t i = 0; i < sizeof machine_vector_kinds / sizeof *machine_vector_kinds; i++) {
        struct iovec room = {saved->vector, sizeof saved->vector};
        if (trace(PTRACE_GETREGSET, thread->tid, (uintptr_t)machine_vector_kinds[i], &room) == 0) {
            saved->vector_kind = machine_vector_kinds[i];
            saved->vector_size = room.iov_len;
            return room.iov_len < sizeof saved->vector ? 0 : -EOVERFLOW;
        }
    }
    return -EIO;
}

static int write_memory(const borrowed_thread *thread, uintptr_t address, const void *bytes,
                        size_t size) {
    return pwrite(thread->memory, bytes, size, (off_t)address) == (ssize_t)size ? 0 : -EIO;
}

/* After an exec, the descriptor reaches no memory, so addresses from before it are never used. */
int thread_prepare_calls(borrowed_thread *thread, int memory, uintptr_t spare_code,
                         uintptr_t errno_function) {
    thread->memory = memory;
    int error = trace(PTRACE_GETSIGMASK, thread->tid, sizeof thread->mask, &thread->mask);
    error = error ? error : save_vectors(thread);
    if (error) {
        return error;
    }
    uintptr_t top = machine_sp(&thread->saved.general) - ARCH_RED_ZONE;
    thread->texts_start = thread->texts_end = top - top % FRAME_ALIGNMENT - TEXTS_SIZE;
    thread->next = (stub_call){spare_code, thread->texts_start - MACHINE_FRAME_SIZE,
                               .errno_function = errno_function};
    uint8_t frame[MACHINE_FRAME_SIZE] = {0};
    size_t size =
        machine_fill_frame(thread->tid, &thread->saved, thread->mask, thread->next.frame, frame);
    error = write_memory(thread, thread->next.frame, frame, size);
    return error ? error : write_memory(thread, spare_code, machine_stub, thread_stub_size());
}

uintptr_t thread_text(borrowed_thread *thread, const char *text) {
    uintptr_t address = thread->texts_end;
    size_t size = strlen(text) + 1;
    if (!thread->failure) {
        thread->failure = address + size > thread->texts_start + TEXTS_SIZE
                              ? -E2BIG
                              : write_memory(thread, address, text, size);
    }
    thread->texts_end += size;
    return address;
}

static uint64_t bit_of(int signal) {
    return UINT64_C(1) << (signal - 1);
}

/* The kernel would take away the handler of one that is blocked. */
static uint64_t faults(void) {
    return bit_of(SIGSEGV) | bit_of(SIGBUS) | bit_of(SIGILL) | bit_of(SIGFPE) | bit_of(SIGTRAP) |
           bit_of(SIGSYS);
}

static bool has_crashed(int tid, uintptr_t signal) {
    siginfo_t details = {0};
    return signal && bit_of((int)signal) & faults() &&
           trace(PTRACE_GETSIGINFO, tid, 0, &details) == 0 && details.si_code > 0;
}

/* Signals that cannot be blocked are passed on. A stop of the process takes hold at the release. */
static int run_stub(const borrowed_thread *thread, general_registers *registers) {
    uintptr_t done = thread->next.stub + ((uintptr_t)machine_stub_done - (uintptr_t)machine_stub);
    int64_t deadline_ns = os_monotonic_ns() + CALL_TIMEOUT_NS;
    for (uintptr_t signal = 0;;) {
        int status = 0;
        int error = trace(PTRACE_CONT, thread->tid, 0, (void *)signal);
        error = error ? error : await_stop(thread->tid, deadline_ns, &status);
        error = error ? error : get_general(thread->tid, registers);
        signal = signal_of(status);
        if (error || (signal == STUB_SIGNAL && machine_pc(registers) == done)) {
            return error;
        }
        if (has_crashed(thread->tid, signal)) {
            return -EFAULT;
        }
    }
}

uintptr_t thread_call(borrowed_thread *thread, uintptr_t function, uintptr_t first,
                      uintptr_t second, uintptr_t third) {
    if (thread->failure) {
        return 0;
    }
    stub_call call = thread->next;
    call.function = function;
    memcpy(call.arguments, (uintptr_t[]){first, second, third}, sizeof call.arguments);
    general_registers registers = thread->saved.general;
    machine_enter_stub(&registers, &call);

    /* In this order, so that the frame takes the mask back if the tracer dies in between. */
    uint64_t mask = ~(faults() | bit_of(STUB_SIGNAL));
    int error = set_general(thread->tid, &registers);
    thread->is_changed |= !error;
    error = error ? error : trace(PTRACE_SETSIGMASK, thread->tid, sizeof mask, &mask);
    thread->failure = error ? error : run_stub(thread, &registers);
    thread->texts_end = thread->texts_start;
    return thread->failure ? 0 : machine_stub_result(&registers);
}

void thread_begin_wait_again(borrowed_thread *thread) {
    machine_begin_wait_again(&thread->saved.general);
    set_general(thread->tid, &thread->saved.general);
}

double thread_release(borrowed_thread *thread) {
    thread_registers *saved = &thread->saved;
    if (thread->is_changed && thread->failure != -ETIMEDOUT) {
        trace(PTRACE_SETREGSET, thread->tid, (uintptr_t)saved->vector_kind,
              &(struct iovec){saved->vector, saved->vector_size});
        trace(PTRACE_SETSIGMASK, thread->tid, sizeof thread->mask, &thread->mask);
        set_general(thread->tid, &saved->general);
    }
    int64_t end_ns = os_monotonic_ns(); /* the thread may take this very core */
    trace(PTRACE_DETACH, thread->tid, 0, NULL);
    end_hurry(thread);
    return (double)(end_ns - thread->stopped_ns) / NS_PER_S;
}
