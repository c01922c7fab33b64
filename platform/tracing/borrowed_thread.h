/* Stops one thread of another process, has it call functions, and lets it go on as it was. All
 * other threads run on, so they release whatever those functions wait for.
 *
 * The thread never depends on its tracer. Before its registers change, they are put on its stack as
 * the frame of a signal, and each call ends in a return through that frame. A tracer that is still
 * there steps in before that. Failures are negated errno values. */
#pragma once

#include "platform/tracing/machine.h"

/* Of its stack, for the frame, the texts and the calls. */
enum { BORROWED_STACK_SIZE = 80 << 10 };

typedef struct borrowed_thread {
    int tid;
    int64_t stopped_ns;
    thread_registers saved;
    waiting_call call;
    uint64_t mask, tracer_mask;
    int tracer_niceness;

    int memory;
    stub_call next;
    uintptr_t texts_start, texts_end;
    bool is_changed;
    int failure; /* after which no call is made */
} borrowed_thread;

/* `before` is its call_in_progress. -EAGAIN if a signal came first, -EBUSY if its process is
 * stopped, and -ETIMEDOUT if it does not stop; the caller must then exit to let it go. */
int thread_stop(borrowed_thread *thread, int tid, const waiting_call *before);

static inline size_t thread_stub_size(void) {
    return (size_t)((uintptr_t)machine_stub_end - (uintptr_t)machine_stub);
}

/* `memory` is the process's /proc/PID/mem, and `spare_code` executable bytes that it does not use.
 * Nothing of the thread has changed if this fails. */
int thread_prepare_calls(borrowed_thread *thread, int memory, uintptr_t spare_code,
                         uintptr_t errno_function);

/* Copies text to the thread's stack, where it lasts until the end of the next call. */
uintptr_t thread_text(borrowed_thread *thread, const char *text);

/* Returns the result, or 0 with `failure` set: to -ESRCH if the thread has ended, -EFAULT if the
 * call crashed, and -ETIMEDOUT if it goes on, and so will return by itself. */
uintptr_t thread_call(borrowed_thread *thread, uintptr_t function, uintptr_t first,
                      uintptr_t second, uintptr_t third);

/* Before the release of a thread whose seccomp filter may kill it for resuming a wait. */
void thread_begin_wait_again(borrowed_thread *thread);

/* Returns for how many seconds it was kept from its own work. */
double thread_release(borrowed_thread *thread);
