/* Usage: patient WAY. It prints its pid, waits or works in that way until its input ends, and fails
 * at any sign of having been disturbed. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/select.h>

#include "tests/hosts/seccomp.h"

static bool is_over;

static bool has_input_ended(void) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 1;
}

/* Working */

typedef double lanes __attribute__((vector_size(64)));

/* Its state is in vector registers for some milliseconds. */
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static double
compute(double seed) {
    lanes first = {1, 2, 3, 4, 5, 6, 7, 8};
    lanes second = first * seed;
    for (int i = 0; i < 1000000; i++) {
        first += second * 1e-7;
        second -= first * 1e-7;
    }
    double sum = 0;
    for (int lane = 0; lane < 8; lane++) {
        sum += first[lane] * second[lane];
    }
    return sum;
}

static void by_computing(void) {
    static volatile double seed = 3;
    double expected = compute(seed);
    while (!has_input_ended()) {
        *(volatile int *)&errno = EDOM;
        CHECK(compute(seed) == expected);
        CHECK(*(volatile int *)&errno == EDOM);
    }
}

static void *allocate_until_over(void *unused) {
    while (!is_set(&is_over)) {
        churn(MIB);
    }
    return unused;
}

static void *load_until_over(void *unused) {
    while (!is_set(&is_over)) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        CHECK(library && dlclose(library) == 0);
    }
    return unused;
}

static void beside_threads(int count, void *(*body)(void *)) {
    pthread_t threads[4];
    for (int i = 0; i < count; i++) {
        CHECK(pthread_create(&threads[i], NULL, body, NULL) == 0);
    }
    while (!has_input_ended()) {
        churn(MIB);
    }
    set_flag(&is_over);
    for (int i = 0; i < count; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}

static void by_allocating(void) {
    beside_threads(3, allocate_until_over);
}

static void by_loading(void) {
    beside_threads(1, load_until_over);
}

/* A child would hang if it were forked while a thread of tenure's held the loader's lock. */
static void by_forking(void) {
    while (!has_input_ended()) {
        int child = fork();
        if (child == 0) {
            CHECK(dlopen("libm.so.6", RTLD_NOW));
            _exit(0);
        }
        int status = -1;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

/* Waiting */

static void by_read(void) {
    CHECK(read(STDIN_FILENO, &(char){0}, 1) == 0);
}

static void by_poll(void) {
    CHECK(poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1000000) == 1);
}

static void by_epoll(void) {
    int waiter = epoll_create1(0);
    struct epoll_event event = {EPOLLIN, {0}};
    CHECK(epoll_ctl(waiter, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
    CHECK(epoll_wait(waiter, &event, 1, -1) == 1);
}

/* The call has a mask of its own, and the thread's must come back after it. */
static void by_pselect(void) {
    sigset_t blocked;
    sigset_t none;
    sigemptyset(&none);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    fd_set input;
    FD_ZERO(&input);
    FD_SET(STDIN_FILENO, &input);
    CHECK(pselect(1, &input, NULL, NULL, NULL, &none) == 1);
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    CHECK(sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGUSR2));
}

static void by_sleeping(void) {
    enum { SLEEP_MS = 100 };
    while (!has_input_ended()) {
        long start_ms = now_ms();
        CHECK(usleep(SLEEP_MS * 1000) == 0);
        CHECK(now_ms() - start_ms >= SLEEP_MS);
    }
}

static void *read_in_thread(void *unused) {
    by_read();
    return unused;
}

static void by_joining(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, read_in_thread, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

/* Its last steps, under a filter that tenure would not see come once it has detached. */
static void then_sandboxed(void) {
    by_read();
    kill_for(SYS_getpid);
    kill_for(SYS_rt_sigprocmask);
    kill_for(SYS_madvise);
    int child = fork();
    if (child == 0) {
        exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Out of reach */

/* Its parent is no debugger, but no signal comes that would stop it. */
static void traced(void) {
    CHECK(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
    by_read();
}

static void read_in_handler(int signal) {
    by_read();
}

static void in_handler(void) {
    signal(SIGUSR1, read_in_handler);
    raise(SIGUSR1);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*pass_time)(void);
    } ways[] = {{"computing", by_computing},
                {"allocating", by_allocating},
                {"loading", by_loading},
                {"forking", by_forking},
                {"read", by_read},
                {"poll", by_poll},
                {"epoll", by_epoll},
                {"pselect", by_pselect},
                {"sleeping", by_sleeping},
                {"joining", by_joining},
                {"in_handler", in_handler},
                {"traced", traced},
                {"then_sandboxed", then_sandboxed}};
    for (size_t i = 0; argc == 2 && i < COUNT(ways); i++) {
        if (strcmp(argv[1], ways[i].name) == 0) {
            dprintf(STDOUT_FILENO, "%d\n", getpid());
            ways[i].pass_time();
            return pass();
        }
    }
    return 2;
}
