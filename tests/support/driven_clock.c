/* A library to preload, under which time passes only when the program sleeps, and sleeping takes no
 * real time. A program with one thread then makes the same recording on any machine, however busy,
 * and an hour of it takes as long as its work does. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S INT64_C(1000000000)

/* Each reading takes this long, so that a loop which watches the clock comes to an end. */
static int64_t reading_ns = 250;

/* For a program that never sleeps. The recorder reads the clock every so many bytes, so with longer
 * readings, time passes in step with the program's work. */
__attribute__((constructor)) static void take_length_of_reading(void) {
    const char *microseconds = getenv("DRIVEN_CLOCK_READING_US");
    reading_ns = microseconds ? strtol(microseconds, NULL, 10) * 1000 : reading_ns;
}

static _Atomic int64_t elapsed_ns;

static int64_t ns_of(const struct timespec *time) {
    return time->tv_sec * NS_PER_S + time->tv_nsec;
}

/* The wall clock starts at the true time, since recordings are told apart by when they began. */
static int64_t origin_ns(clockid_t clock) {
    static _Atomic int64_t wall_origin_ns;
    if (clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE) {
        return NS_PER_S;
    }
    if (wall_origin_ns == 0) {
        struct timespec now;
        syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
        wall_origin_ns = ns_of(&now);
    }
    return wall_origin_ns;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int64_t ns = 0; /* work takes no CPU time */
    if (clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID) {
        ns = origin_ns(clock) + atomic_fetch_add(&elapsed_ns, reading_ns) + reading_ns;
    }
    *now = (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
    return 0;
}

time_t time(time_t *copy) {
    time_t now = (origin_ns(CLOCK_REALTIME) + elapsed_ns) / NS_PER_S;
    if (copy) {
        *copy = now;
    }
    return now;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *wanted,
                    struct timespec *left) {
    int64_t ns = ns_of(wanted) - (flags & TIMER_ABSTIME ? origin_ns(clock) + elapsed_ns : 0);
    elapsed_ns += ns > 0 ? ns : 0;
    return 0;
}

int nanosleep(const struct timespec *wanted, struct timespec *left) {
    return clock_nanosleep(CLOCK_MONOTONIC, 0, wanted, left);
}

int usleep(useconds_t microseconds) {
    elapsed_ns += microseconds * INT64_C(1000);
    return 0;
}

unsigned sleep(unsigned seconds) {
    elapsed_ns += seconds * NS_PER_S;
    return 0;
}
