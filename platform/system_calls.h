/* Every system call that the recorder makes, or that libc makes for it. A seccomp filter must allow
 * those that are NEEDED, and may also answer those that are WANTED with an error. Users write their
 * filters from these lists, so a release adds no call that it cannot do without. */
#pragma once

#include <sys/prctl.h>
#include <sys/syscall.h>

#include "platform/arch.h"
#include "platform/newer_linux.h"

/* An entry is a call's name, and its first argument if that is always the same. */
/* clang-format off */
#define RECORDING_CALLS(NEEDED, WANTED) \
    NEEDED(mmap) NEEDED(mremap) NEEDED(munmap) NEEDED(mprotect) NEEDED(futex) NEEDED(wait4) \
    NEEDED(rt_sigprocmask) NEEDED(rt_sigtimedwait) NEEDED(clock_gettime) NEEDED(getpid) \
    NEEDED(gettid) NEEDED(getuid) NEEDED(geteuid) NEEDED(openat) NEEDED(close) NEEDED(pread64) \
    NEEDED(pwrite64) NEEDED(ftruncate) NEEDED(flock) NEEDED(newfstatat) NEEDED(renameat) \
    NEEDED(unlinkat) NEEDED(getdents64) WANTED(kill) WANTED(madvise) WANTED(mincore) \
    WANTED(process_vm_readv) WANTED(getrandom) WANTED(getrusage) WANTED(sched_getaffinity) \
    WANTED(sched_yield) WANTED(tgkill) WANTED(sigaltstack) WANTED(memfd_create) WANTED(fchown) \
    WANTED(getcwd) WANTED(prctl, PR_GET_NAME) ARCH_PATH_CALLS(NEEDED, WANTED)

#define BACKGROUND_THREAD_CALLS(NEEDED, WANTED) \
    WANTED(clone3) WANTED(clone) WANTED(brk) NEEDED(rt_sigaction) NEEDED(rseq) NEEDED(exit) \
    NEEDED(set_robust_list) NEEDED(close_range) WANTED(prctl, PR_SET_NAME)

/* Besides some of the above. No search begins once the host has installed a filter. */
#define SEARCH_CALLS(NEEDED, WANTED) \
    NEEDED(setitimer) NEEDED(rt_sigreturn) NEEDED(exit_group) WANTED(getppid) \
    WANTED(prctl, PR_SET_DUMPABLE)

/* Only on a kernel without close_range, and never once the host has installed a filter. */
#define OLD_KERNEL_CALLS(NEEDED, WANTED) WANTED(unshare)

/* To examine a program before exec. They are left out under a filter that is not a container's. */
#define EXEC_CALLS(NEEDED, WANTED) WANTED(getxattr) WANTED(statfs)

/* Besides those of the recording and its thread: by the loader, and by the code that calls it when
 * tenure attaches. The command reads the process's filters, and checks them first. */
#define ATTACH_CALLS(NEEDED, WANTED) \
    NEEDED(read) NEEDED(fstat) NEEDED(tgkill) NEEDED(rt_sigreturn) NEEDED(restart_syscall) \
    WANTED(prlimit64) WANTED(pipe2)
/* clang-format on */

#define DECLARE_LISTED(name, ...) extern char listed_call_##name;
RECORDING_CALLS(DECLARE_LISTED, DECLARE_LISTED)
BACKGROUND_THREAD_CALLS(DECLARE_LISTED, DECLARE_LISTED)
SEARCH_CALLS(DECLARE_LISTED, DECLARE_LISTED)
OLD_KERNEL_CALLS(DECLARE_LISTED, DECLARE_LISTED)
EXEC_CALLS(DECLARE_LISTED, DECLARE_LISTED)

/* Does not compile for a call that is not listed. */
#define SYSTEM_CALL(name, ...) \
    ((void)sizeof listed_call_##name, arch_system_call(SYS_##name, (const long[6]){__VA_ARGS__}))
