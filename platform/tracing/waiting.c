#include "platform/tracing/waiting.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/phrases.h"
#include "platform/os.h"

/* These have the same numbers on every processor, and old headers lack them. */
enum { IO_URING_ENTER = 426, EPOLL_PWAIT2 = 441 };

waiting_call call_in_progress(int tid) {
    char line[256];
    os_read_text(make_phrase("/proc/%d/syscall", tid).text, line, sizeof line);
    char *rest = line;
    waiting_call call = {.number = strtol(line, &rest, 10), .is_waiting = true};
    if (rest == line || call.number < 0) {
        return (waiting_call){.number = NO_CALL};
    }
    uintptr_t words[8];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        words[i] = strtoull(rest, &rest, 16);
    }
    return (waiting_call){
        call.number, true, {words[0], words[1], words[2], words[3]}, words[6], words[7]};
}

/* A lock is waited for at the value 2, and may be malloc's own. */
static bool waits_for_event(const waiting_call *call) {
    enum { CONTENDED = 2 };
    int operation = (int)call->arguments[1] & FUTEX_CMD_MASK;
    return operation == FUTEX_WAIT_BITSET ||
           (operation == FUTEX_WAIT && (uint32_t)call->arguments[2] != CONTENDED);
}

bool call_is_safe_point(const waiting_call *call) {
    switch (call->number) {
    case SYS_futex:
        return call->is_waiting && waits_for_event(call);
    case SYS_read: /* by which malloc also learns of the system */
        return call->is_waiting;
    case SYS_write: /* an interruption would cut these short */
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
        return !call->is_waiting;
    case SYS_recvmsg:
        return !(call->is_waiting && call->arguments[2] & MSG_WAITALL);
    case SYS_recvfrom:
        return !(call->is_waiting && call->arguments[3] & MSG_WAITALL);
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
    case SYS_pause:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case EPOLL_PWAIT2:
    case IO_URING_ENTER:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
    case SYS_readv:
    case SYS_accept:
    case SYS_accept4:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_msgrcv:
    case SYS_mq_timedreceive:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_flock:
        return true;
    default:
        return false;
    }
}

bool call_may_begin_again(long number) {
    return number != SYS_close && number != SYS_restart_syscall;
}
