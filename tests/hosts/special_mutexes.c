/* Mutexes that are shared between processes, robust or priority-inheriting still exclude, and still
   tell of an owner that died. */
#include "host.h"

enum { TURNS = 100 };

static struct {
    pthread_mutex_t mutex;
    int count;
} * shared;

static void count_turns(void) {
    for (int i = 0; i < TURNS; i++) {
        CHECK(pthread_mutex_lock(&shared->mutex) == 0);
        int count = shared->count;
        churn(32 * KIB);
        shared->count = count + 1;
        CHECK(pthread_mutex_unlock(&shared->mutex) == 0);
    }
}

static void die_holding(void) {
    CHECK(pthread_mutex_lock(&shared->mutex) == 0);
}

static void check_deaths(void) {
    CHECK(outcome_in_child(die_holding) == 0);
    CHECK(pthread_mutex_lock(&shared->mutex) == EOWNERDEAD);
    CHECK(pthread_mutex_consistent(&shared->mutex) == 0);
    CHECK(pthread_mutex_unlock(&shared->mutex) == 0);

    CHECK(outcome_in_child(die_holding) == 0);
    CHECK(pthread_mutex_lock(&shared->mutex) == EOWNERDEAD);
    CHECK(pthread_mutex_unlock(&shared->mutex) == 0);
    CHECK(pthread_mutex_lock(&shared->mutex) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_lock(&shared->mutex) == ENOTRECOVERABLE);
}

static void check_kind(int robustness, int protocol) {
    pthread_mutexattr_t kind;
    CHECK(pthread_mutexattr_init(&kind) == 0);
    CHECK(pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED) == 0);
    CHECK(pthread_mutexattr_setrobust(&kind, robustness) == 0);
    CHECK(pthread_mutexattr_setprotocol(&kind, protocol) == 0);
    int error = pthread_mutex_init(&shared->mutex, &kind);
    if (error == ENOTSUP) {
        return;
    }
    CHECK(error == 0);
    shared->count = 0;
    pid_t child = checked_fork();
    count_turns();
    if (child == 0) {
        exit(0);
    }
    CHECK(outcome_of(child) == 0 && shared->count == 2 * TURNS);
    if (robustness == PTHREAD_MUTEX_ROBUST) {
        check_deaths();
    }
}

int main(void) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    check_kind(PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
    check_kind(PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_INHERIT);
    check_kind(PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
    check_kind(PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_INHERIT);
    return pass();
}
