/* A thread calls exit while the main one waits for it and two others allocate. The exit handler
   runs on that thread, and can allocate and join them. */
#include "host.h"

static struct load load;
static pthread_t leaver;

static void wind_down(void) {
    CHECK(pthread_equal(pthread_self(), leaver));
    churn_past_checkpoint();
    stop_load(&load);
    CHECK(pass() == 0);
}

static void *leave(void *unused) {
    leaver = pthread_self();
    start_load(&load);
    churn_past_checkpoint();
    exit(0);
}

int main(void) {
    CHECK(atexit(wind_down) == 0);
    join_thread(start_thread(leave, NULL));
    return 1;
}
