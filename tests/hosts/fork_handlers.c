/* Fork handlers allocate, and take a lock under which another thread allocates. One set is
   registered before any library's and one after, so they run on both sides of a profiler's. */
#include "host.h"

enum { FORKS = 10 };

static pthread_mutex_t inner = PTHREAD_MUTEX_INITIALIZER;
static int handled;

static void allocate(void) {
    churn(MIB / 4);
    handled++;
}

static void lock_and_allocate(void) {
    CHECK(pthread_mutex_lock(&inner) == 0);
    allocate();
}

static void allocate_and_unlock(void) {
    allocate();
    CHECK(pthread_mutex_unlock(&inner) == 0);
}

static void register_first(int argc, char **argv, char **envp) {
    CHECK(pthread_atfork(lock_and_allocate, allocate_and_unlock, allocate_and_unlock) == 0);
}
BEFORE_LIBRARIES(register_first);

static void *allocate_under_lock(void *stop) {
    while (!is_set(stop)) {
        CHECK(pthread_mutex_lock(&inner) == 0);
        churn(MIB / 4);
        CHECK(pthread_mutex_unlock(&inner) == 0);
        sleep_ms(1);
    }
    return NULL;
}

static void check_handlers(void) {
    CHECK(handled == 4);
    churn(MIB);
}

int main(void) {
    bool stop = false;
    CHECK(pthread_atfork(allocate, allocate, allocate) == 0);
    pthread_t other = start_thread(allocate_under_lock, &stop);
    for (int i = 0; i < FORKS; i++) {
        handled = 0;
        CHECK(outcome_in_child(check_handlers) == 0);
        check_handlers();
    }
    set_flag(&stop);
    join_thread(other);
    return pass();
}
