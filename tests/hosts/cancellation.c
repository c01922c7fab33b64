/* A cancellation that is pending takes effect at a cancellation point, and not in malloc, mmap,
   a lock, pthread_create or a change of user. The cleanup handler can allocate. */
#include "host.h"

typedef struct progress {
    pthread_t helper;
    bool reached_point, cleaned_up;
} progress;

static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;

static void clean_up(void *argument) {
    churn(MIB);
    ((progress *)argument)->cleaned_up = true;
}

static void *do_nothing(void *unused) {
    return NULL;
}

static void *work_while_cancelled(void *argument) {
    progress *own = argument;
    pthread_cleanup_push(clean_up, own);
    CHECK(pthread_cancel(pthread_self()) == 0);
    own->helper = start_thread(do_nothing, NULL);
    CHECK(seteuid(geteuid()) == 0);
    for (long end = now_ms() + 50; now_ms() < end;) {
        CHECK(pthread_mutex_lock(&shared) == 0);
        churn(MIB);
        CHECK(pthread_mutex_unlock(&shared) == 0);
        CHECK(munmap(map_guarded(MIB), MIB) == 0);
    }
    own->reached_point = true;
    pthread_testcancel();
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    progress each[3] = {0};
    pthread_t threads[COUNT(each)];
    for (size_t i = 0; i < COUNT(each); i++) {
        threads[i] = start_thread(work_while_cancelled, &each[i]);
    }
    for (size_t i = 0; i < COUNT(each); i++) {
        CHECK(join_thread(threads[i]) == PTHREAD_CANCELED);
        CHECK(each[i].reached_point && each[i].cleaned_up);
        join_thread(each[i].helper);
    }
    churn(4 * MIB);
    return pass();
}
