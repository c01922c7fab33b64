/* What glibc gained after 2.28, the oldest release that tenure runs on. The addresses of the weak
 * ones are NULL where it lacks them. They have names of their own, since old headers lack them too.
 */
#pragma once

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

/* Of 2.30 and 2.34. They are only hooked, so only their types are needed. */
#if !__GLIBC_PREREQ(2, 30)
int pthread_mutex_clocklock(pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
#endif
#if !__GLIBC_PREREQ(2, 34)
int execveat(int, const char *, char *const[], char *const[], int);
#endif

/* 2.32, which also took the three tables out of the headers. */
extern char newer_single_threaded __asm__("__libc_single_threaded") __attribute__((weak));
extern const char *newer_error_text(int) __asm__("strerrordesc_np") __attribute__((weak));
extern const char *newer_signal_name(int) __asm__("sigabbrev_np") __attribute__((weak));
extern const char *const older_error_texts[] __asm__("sys_errlist") __attribute__((weak));
extern const int older_error_count __asm__("sys_nerr") __attribute__((weak));
extern const char *const older_signal_names[] __asm__("sys_sigabbrev") __attribute__((weak));

/* Before 2.31, clock_gettime crashes until libc's constructor has run, which sets these two. */
static inline bool libc_can_read_clock(void) {
    return newer_error_text || environ || (program_invocation_name && *program_invocation_name);
}

/* 2.33. The older form wraps round at 4 GiB. */
typedef struct heap_figures {
    size_t arenas, free_chunks, fast_chunks, mapped_chunks, mapped, unused, free_in_fast_bins;
    size_t used_in_arenas, free_in_arenas, top;
} heap_figures;

extern heap_figures newer_heap_figures(void) __asm__("mallinfo2") __attribute__((weak));

/* 2.35 */
typedef struct found_object {
    uint64_t flags;
    uintptr_t start, end;
    const struct link_map *link_map;
    uint64_t rest[8];
} found_object;

extern int newer_find_object(const void *, found_object *) __asm__("_dl_find_object")
    __attribute__((weak));
