#include "platform/tracing/filters.h"

#include <errno.h>
#include <sys/ptrace.h>

#include "platform/seccomp_filter.h"

static const own_call calls[] = {ATTACH_CALLS(NEEDED_CALL, WANTED_CALL) RECORDING_CALLS(
    NEEDED_CALL, WANTED_CALL) BACKGROUND_THREAD_CALLS(NEEDED_CALL, WANTED_CALL)};

/* The recorder counts pages in another way under a filter, and only root gives files away. */
static bool is_made(const own_call *call, bool is_root) {
    switch (call->number) {
    case SYS_mincore:
        return false;
#ifdef SYS_lchown
    case SYS_lchown:
#endif
    case SYS_fchown:
    case SYS_fchownat:
        return is_root;
    default:
        return true;
    }
}

static const char *forbidden_by(const struct sock_fprog *program, bool is_root) {
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        own_call call = calls[i];
        /* Hardened services refuse these for memory that is both written and run, and none is. */
        call.may_fail |= call.number == SYS_mmap || call.number == SYS_mprotect;
        if (is_made(&call, is_root) && filter_forbidden_call(program, &call, 1)) {
            return call.name;
        }
    }
    return NULL;
}

int check_filters_of(int tid, bool is_root, const char **forbidden) {
    static struct sock_filter steps[BPF_MAXINSNS];
    *forbidden = NULL;
    for (uintptr_t index = 0; !*forbidden; index++) {
        long length = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, steps);
        if (length <= 0) {
            return errno == ENOENT && index > 0 ? 0 : -errno;
        }
        *forbidden = forbidden_by(&(struct sock_fprog){(unsigned short)length, steps}, is_root);
    }
    return 0;
}
