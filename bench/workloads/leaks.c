/* Preloaded, it adds a thread that leaks evenly for 20 s at nine sites, and then ends the process.
 * The first site leaks LEAK_KB in all, and each of the others twice as much as the one before. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { STEPS = 2000, STEP_NS = 10000000, BLOCK = 1000 };

static void *volatile kept;

#define SITES(X) X(1) X(2) X(4) X(8) X(16) X(32) X(64) X(128) X(256)

#define DEFINE(factor)                                                       \
    __attribute__((noinline)) static void leak_times_##factor(long blocks) { \
        static long leaked;                                                  \
        for (; leaked < (factor)*blocks / STEPS; leaked++) {                 \
            kept = malloc(BLOCK);                                            \
        }                                                                    \
    }
#define CALL(factor) leak_times_##factor(step *kilobytes);

SITES(DEFINE)

static void *leak(void *amount) {
    long kilobytes = strtol(amount, NULL, 10);
    for (long step = 1; step <= STEPS; step++) {
        nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
        SITES(CALL)
    }
    exit(0);
}

__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    char *amount = getenv("LEAK_KB");
    if (amount) {
        pthread_create(&thread, NULL, leak, amount);
    }
}
