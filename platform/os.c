#include "platform/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "platform/glibc/newer.h"
#include "platform/system_calls.h"

enum { KERNEL_SIGSET_SIZE = sizeof(uint64_t) };

size_t os_page_size(void) {
    return (size_t)getpagesize();
}

static void *map(void *at, size_t size, int protection, int flags, int file) {
    long mapped = SYSTEM_CALL(mmap, (long)at, (long)size, protection, flags, file);
    return mapped < 0 ? NULL : (void *)mapped;
}

void *os_map(size_t size) {
    return map(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void *os_map_sparse(size_t size) {
    return map(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void *os_map_shared(size_t size) {
    return map(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void *os_map_inaccessible(size_t size) {
    return map(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void *os_remap(void *start, size_t size, size_t new_size) {
    long mapped = SYSTEM_CALL(mremap, (long)start, (long)size, (long)new_size, MREMAP_MAYMOVE);
    return mapped < 0 ? NULL : (void *)mapped;
}

void *os_map_file_unreadable(int file, void *earlier) {
    return map(earlier, os_page_size(), PROT_NONE, MAP_PRIVATE | (earlier ? MAP_FIXED : 0), file);
}

void *os_map_file(int file, size_t size) {
    return map(NULL, size, PROT_READ, MAP_PRIVATE, file);
}

void os_unmap(void *start, size_t size) {
#ifdef __SANITIZE_THREAD__ /* which must see it, or the next use of these addresses is a race */
    munmap(start, size);
#else
    SYSTEM_CALL(munmap, (long)start, (long)size);
#endif
}

void os_zero(void *start, size_t size) {
    bool whole_pages = ((uintptr_t)start | size) % os_page_size() == 0;
    if (!whole_pages || SYSTEM_CALL(madvise, (long)start, (long)size, MADV_DONTNEED) != 0) {
        memset(start, 0, size);
    }
}

int os_make_readable(uintptr_t start, size_t size) {
    return (int)SYSTEM_CALL(mprotect, (long)start, (long)size, PROT_READ);
}

int os_mincore(uintptr_t start, size_t size, uint8_t *pages) {
    return (int)SYSTEM_CALL(mincore, (long)start, (long)size, (long)pages);
}

bool os_is_readable(uintptr_t address) {
    /* The kernel reads the new mask before it finds that `how` is invalid. */
    const long invalid_how = -1;
    return address != 0 && SYSTEM_CALL(rt_sigprocmask, invalid_how, (long)address, 0,
                                       KERNEL_SIGSET_SIZE) == -EINVAL;
}

bool os_read_word(const void *address, uintptr_t *word) {
    struct iovec to = {word, sizeof *word};
    struct iovec from = {(void *)address, sizeof *word};
    return SYSTEM_CALL(process_vm_readv, os_thread_id(), (long)&to, 1, (long)&from, 1) ==
           sizeof *word;
}

bool os_word_equals(const uint32_t *address, uint32_t expected) {
    /* A futex requeue of no waiters only compares the word, and cannot fault. */
    uint32_t other = 0;
    return SYSTEM_CALL(futex, (long)address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, (long)&other,
                       expected) >= 0;
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    if (libc_can_read_clock()) {
        clock_gettime(clock, &now);
    } else {
        SYSTEM_CALL(clock_gettime, clock, (long)&now);
    }
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t os_monotonic_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t os_wall_ns(void) {
    return read_clock(CLOCK_REALTIME);
}

int64_t os_thread_cpu_ns(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_random_seed(void) {
    uint64_t seed = (uint64_t)os_wall_ns();
    SYSTEM_CALL(getrandom, (long)&seed, sizeof seed, GRND_NONBLOCK);
    return seed;
}

cpu_times os_cpu_times(bool is_for_thread) {
    struct rusage used = {0};
    if (SYSTEM_CALL(getrusage, is_for_thread ? RUSAGE_THREAD : RUSAGE_SELF, (long)&used) != 0) {
        return (cpu_times){NAN, NAN};
    }
    return (cpu_times){(double)used.ru_utime.tv_sec + (double)used.ru_utime.tv_usec / 1e6,
                       (double)used.ru_stime.tv_sec + (double)used.ru_stime.tv_usec / 1e6};
}

unsigned os_usable_cores(void) {
    cpu_set_t cores = {0};
    SYSTEM_CALL(sched_getaffinity, 0, sizeof cores, (long)&cores);
    return (unsigned)CPU_COUNT(&cores);
}

int os_process_id(void) {
    return (int)SYSTEM_CALL(getpid, 0);
}

int os_thread_id(void) {
    return (int)SYSTEM_CALL(gettid, 0);
}

uint32_t os_user_id(void) {
    return (uint32_t)SYSTEM_CALL(geteuid, 0);
}

bool os_thread_exists(int thread_id) {
    return SYSTEM_CALL(tgkill, os_process_id(), thread_id, 0) != -ESRCH;
}

void os_thread_name(char name[OS_THREAD_NAME_MAX]) {
    memset(name, 0, OS_THREAD_NAME_MAX);
    SYSTEM_CALL(prctl, PR_GET_NAME, (long)name);
}

void os_name_thread(const char *name) {
    SYSTEM_CALL(prctl, PR_SET_NAME, (long)name);
}

void os_yield(void) {
    SYSTEM_CALL(sched_yield, 0);
}

void os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns) {
    struct timespec timeout = {.tv_sec = timeout_ns / NS_PER_S, .tv_nsec = timeout_ns % NS_PER_S};
    SYSTEM_CALL(futex, (long)word, FUTEX_WAIT_PRIVATE, expected, (long)&timeout);
}

void os_wake_all(_Atomic uint32_t *word) {
    SYSTEM_CALL(futex, (long)word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

uint64_t os_block_signals(void) {
    uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&before, KERNEL_SIGSET_SIZE);
    return before;
}

void os_restore_signals(uint64_t mask) {
    SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, KERNEL_SIGSET_SIZE);
}

bool os_is_on_signal_stack(uintptr_t address) {
    stack_t alternate = {0};
    SYSTEM_CALL(sigaltstack, 0, (long)&alternate);
    return address - (uintptr_t)alternate.ss_sp < alternate.ss_size;
}

int os_close_all_in_copy(void) {
    return (int)SYSTEM_CALL(close_range, 0, UINT32_MAX, CLOSE_RANGE_UNSHARE);
}

int os_unshare_descriptors(void) {
    return (int)SYSTEM_CALL(unshare, CLONE_FILES);
}

int os_clone_quietly(void) {
    return (int)SYSTEM_CALL(clone, CLONE_FILES);
}

int os_reap(int pid, int *status) {
    return (int)SYSTEM_CALL(wait4, pid, (long)status, WNOHANG | __WALL);
}

void os_kill(int pid) {
    SYSTEM_CALL(kill, pid, SIGKILL);
}

void os_handle_alarms(void (*handler)(int signal)) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    os_restore_signals(~(UINT64_C(1) << (SIGALRM - 1)));
}

void os_set_alarm(int64_t ns) {
    struct itimerval timer = {.it_value = {ns / NS_PER_S, ns % NS_PER_S / 1000}};
    SYSTEM_CALL(setitimer, ITIMER_REAL, (long)&timer);
}

int os_parent_id(void) {
    return (int)SYSTEM_CALL(getppid, 0);
}

void os_forbid_core_dump(void) {
    SYSTEM_CALL(prctl, PR_SET_DUMPABLE, 0);
}

void os_exit(int status) {
    for (;;) {
        SYSTEM_CALL(exit_group, status);
    }
}

int os_open(const char *path, int flags) {
    return os_open_in(AT_FDCWD, path, flags);
}

int os_open_in(int folder, const char *name, int flags) {
    return (int)SYSTEM_CALL(openat, folder, (long)name, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
                            0600);
}

int os_open_in_memory(void) {
    return (int)SYSTEM_CALL(memfd_create, (long)"tenure", MFD_CLOEXEC);
}

void os_close(int file) {
    SYSTEM_CALL(close, file);
}

long os_read_at(int file, void *bytes, size_t size, uint64_t offset) {
    return SYSTEM_CALL(pread64, file, (long)bytes, (long)size, (long)offset);
}

long os_read_text(const char *path, char *text, size_t capacity) {
    int file = os_open(path, O_RDONLY);
    long length = file;
    if (file >= 0) {
        length = os_read_at(file, text, capacity - 1, 0);
        os_close(file);
    }
    text[length > 0 ? length : 0] = '\0';
    return length;
}

static long without_size_signal(long result) {
    if (result == -EFBIG) {
        uint64_t signals = UINT64_C(1) << (SIGXFSZ - 1);
        struct timespec no_wait = {0};
        SYSTEM_CALL(rt_sigtimedwait, (long)&signals, 0, (long)&no_wait, KERNEL_SIGSET_SIZE);
    }
    return result;
}

int os_write_at(int file, const void *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        long written = without_size_signal(SYSTEM_CALL(pwrite64, file, (long)bytes + (long)done,
                                                       (long)(size - done), (long)(offset + done)));
        if (written <= 0) {
            return written < 0 ? (int)written : -EIO;
        }
        done += (size_t)written;
    }
    return 0;
}

int os_truncate(int file, uint64_t size) {
    return (int)without_size_signal(SYSTEM_CALL(ftruncate, file, (long)size));
}

int os_flock(int file, int operation) {
    return (int)SYSTEM_CALL(flock, file, operation);
}

int os_stat(const char *path, struct stat *status) {
    *status = (struct stat){0};
    return (int)SYSTEM_CALL(newfstatat, AT_FDCWD, (long)path, (long)status, AT_SYMLINK_NOFOLLOW);
}

int os_fstat(int file, struct stat *status) {
    *status = (struct stat){0};
    return (int)SYSTEM_CALL(newfstatat, file, (long)"", (long)status, AT_EMPTY_PATH);
}

int os_rename_in(int folder, const char *from, const char *to) {
    return (int)SYSTEM_CALL(renameat, folder, (long)from, folder, (long)to);
}

int os_unlink_in(int folder, const char *name) {
    return (int)SYSTEM_CALL(unlinkat, folder, (long)name, 0);
}

int os_make_writable_folder(char *absolute_path) {
    int error = 0;
    for (char *end = absolute_path; *end && (!error || error == -EEXIST);) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = '\0';
        error = os_mkdir(absolute_path, OS_SHARED_FOLDER);
        *end = separator;
    }
    if (error && error != -EEXIST) {
        return error;
    }
    int folder = os_open(absolute_path, O_PATH | O_DIRECTORY);
    if (folder < 0) {
        return folder;
    }
    os_close(folder);
    return os_access(absolute_path, W_OK | X_OK);
}

int os_fchown(int file, uint32_t user) {
    return (int)SYSTEM_CALL(fchown, file, user, -1);
}

int os_join_path(char joined[OS_PATH_MAX], const char *folder, const char *name) {
    size_t folder_length = strlen(folder);
    size_t name_size = strlen(name) + 1;
    if (folder_length + 1 + name_size > OS_PATH_MAX) {
        joined[0] = '\0';
        return -ENAMETOOLONG;
    }
    memmove(joined, folder, folder_length + 1);
    if (folder_length > 0 && joined[folder_length - 1] != '/') {
        joined[folder_length++] = '/';
    }
    memcpy(joined + folder_length, name, name_size);
    return 0;
}

int os_absolute_path(const char *path, char absolute[OS_PATH_MAX]) {
    absolute[0] = '\0';
    long error = path[0] == '/' ? 0 : SYSTEM_CALL(getcwd, (long)absolute, OS_PATH_MAX);
    return error < 0 ? (int)error : os_join_path(absolute, absolute, path);
}

int os_list_folder(const char *path, void (*visit)(void *context, const char *name),
                   void *context) {
    int folder = os_open(path, O_RDONLY | O_DIRECTORY);
    if (folder < 0) {
        return folder;
    }
    _Alignas(struct dirent64) char entries[4096] = {0};
    long length = 0;
    while ((length = SYSTEM_CALL(getdents64, folder, (long)entries, sizeof entries)) > 0) {
        for (long at = 0; at < length; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            visit(context, entries + at + offsetof(struct dirent64, d_name));
        }
    }
    os_close(folder);
    return (int)length;
}

const char *os_error_text(int error) {
    const char *text = newer_error_text                          ? newer_error_text(-error)
                       : error < 0 && -error < older_error_count ? older_error_texts[-error]
                                                                 : NULL;
    return text ? text : "Unknown error";
}
