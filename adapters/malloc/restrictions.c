/* The calls by which a thread gives up rights. The background thread is started anew after each,
 * and so inherits the loss. libseccomp and libcap come through syscall(). */
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <tenure_host.h>

#include "adapters/malloc/hooks.h"
#include "platform/newer_linux.h"

typedef struct kernel_call {
    long number;
    long at[6];
} kernel_call;

static bool drops_rights(const kernel_call *call) {
    int option = (int)call->at[0];
    switch (call->number) {
    case SYS_prctl:
        return option == PR_SET_NO_NEW_PRIVS || option == PR_CAPBSET_DROP ||
               option == PR_SET_SECUREBITS ||
               (option == PR_CAP_AMBIENT && call->at[1] != PR_CAP_AMBIENT_IS_SET);
    case SYS_capset:
    case SYS_landlock_restrict_self:
    case SYS_unshare:
    case SYS_setns:
        return true;
    default:
        return false;
    }
}

typedef enum seccomp_mode { NO_SECCOMP, STRICT_SECCOMP, FILTERED_SECCOMP } seccomp_mode;

/* Libraries probe the kernel with calls that must fail: no program, or strict mode with flags. */
static seccomp_mode mode_entered_by(const kernel_call *call) {
    int operation = (int)call->at[0];
    bool by_prctl = call->number == SYS_prctl && operation == PR_SET_SECCOMP;
    bool by_seccomp = call->number == SYS_seccomp;
    if ((by_prctl && (int)call->at[1] == SECCOMP_MODE_STRICT) ||
        (by_seccomp && operation == SECCOMP_SET_MODE_STRICT && (int)call->at[1] == 0)) {
        return STRICT_SECCOMP;
    }
    bool is_filter = (by_prctl && (int)call->at[1] == SECCOMP_MODE_FILTER) ||
                     (by_seccomp && operation == SECCOMP_SET_MODE_FILTER);
    return is_filter && call->at[2] ? FILTERED_SECCOMP : NO_SECCOMP;
}

/* A positive result is a listener's descriptor, or else a thread that refused the filter. */
static bool has_installed(const kernel_call *call, long result) {
    return result == 0 || (result > 0 && (call->at[1] & (long)SECCOMP_FILTER_FLAG_NEW_LISTENER));
}

/* The folder is likely to be out of reach afterwards, so this chunk may be the last. */
static long change_root(const kernel_call *call, long (*forward)(const kernel_call *)) {
    set_up_adapter();
    tenure_rotate();
    note_new_root((const char *)call->at[0]);
    long result = forward(call);
    if (result != 0) {
        withdraw_new_root();
    }
    return result;
}

static long make_call(const kernel_call *call, long (*forward)(const kernel_call *)) {
    if (call->number == SYS_chroot || call->number == SYS_pivot_root) {
        return change_root(call, forward);
    }
    seccomp_mode mode = mode_entered_by(call);
    if (mode == NO_SECCOMP && !drops_rights(call)) {
        return forward(call);
    }
    set_up_adapter();
    await_detaching_thread();
    if (mode == NO_SECCOMP) {
        tenure_background_pause();
        long result = forward(call);
        tenure_background_resume();
        return result;
    }
    int token = tenure_seccomp_begin(mode == FILTERED_SECCOMP ? (const void *)call->at[2] : NULL);
    long result = forward(call);
    tenure_seccomp_end(token, has_installed(call, result));
    return result;
}

static long forward_syscall(const kernel_call *call) {
    const long *at = call->at;
    return NEXT(syscall)(call->number, at[0], at[1], at[2], at[3], at[4], at[5]);
}

static long forward_prctl(const kernel_call *call) {
    return NEXT(prctl)((int)call->at[0], call->at[1], call->at[2], call->at[3], call->at[4]);
}

static long forward_capset(const kernel_call *call) {
    return NEXT(capset)((cap_user_header_t)call->at[0], (cap_user_data_t)call->at[1]);
}

static long forward_chroot(const kernel_call *call) {
    return NEXT(chroot)((const char *)call->at[0]);
}

/* As libc does, these two take as many arguments as there can be. */

INTERPOSED long syscall(long number, ...) {
    kernel_call call = {.number = number};
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < 6; i++) {
        call.at[i] = va_arg(rest, long);
    }
    va_end(rest);
    return number == SYS_execve
               ? execve((const char *)call.at[0], (char **)call.at[1], (char **)call.at[2])
               : make_call(&call, forward_syscall);
}

INTERPOSED int prctl(int option, ...) {
    kernel_call call = {SYS_prctl, {option}};
    va_list rest;
    va_start(rest, option);
    for (size_t i = 1; i < 5; i++) {
        call.at[i] = va_arg(rest, long);
    }
    va_end(rest);
    return (int)make_call(&call, forward_prctl);
}

INTERPOSED int capset(cap_user_header_t header, cap_user_data_t data) {
    return (int)make_call(&(kernel_call){SYS_capset, {(long)header, (long)data}}, forward_capset);
}

INTERPOSED int chroot(const char *path) {
    return (int)make_call(&(kernel_call){SYS_chroot, {(long)path}}, forward_chroot);
}
