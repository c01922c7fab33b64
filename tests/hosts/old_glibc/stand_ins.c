/* What the hosts call and glibc 2.28 lacks. scripts/other-glibcs links it into them. */
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

pid_t _Fork(void) {
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

void closefrom(int lowest) {
    for (int descriptor = lowest; descriptor < 1024; descriptor++) {
        close(descriptor);
    }
}

ssize_t getdents64(int folder, void *entries, size_t size) {
    return syscall(SYS_getdents64, folder, entries, size);
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *limit) {
    struct timespec now, wall;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &wall);
    long ns = (wall.tv_sec + limit->tv_sec - now.tv_sec) * 1000000000 + wall.tv_nsec +
              limit->tv_nsec - now.tv_nsec;
    return pthread_mutex_timedlock(mutex, &(struct timespec){ns / 1000000000, ns % 1000000000});
}

/* The old ones allocate. The watchdog runs before libc's constructor, when jemalloc would crash. */
int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
    *timer = NULL;
    return (int)syscall(SYS_timer_create, clock, event, timer);
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *new, struct itimerspec *old) {
    return (int)syscall(SYS_timer_settime, timer, flags, new, old);
}
