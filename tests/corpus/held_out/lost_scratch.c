/* A job runs every two seconds or so, and loses its scratch space of 10 to 16 MB.
 * Leaks: run_job
 * From: 16 s */
#include "tests/corpus/corpus.h"

NOINLINE static void run_job(void) {
    size_t size = random_between(10 * MB, 16 * MB);
    fill(malloc(size), size);
}

NOINLINE static void poll_for_work(void) {
    char *reply = malloc(30 * KB);
    fill(reply, 30 * KB);
    free(reply);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    size_t due = 30;
    while (next_tick(&run)) {
        poll_for_work();
        if (--due == 0) {
            run_job();
            due = random_between(150, 300);
        }
    }
}
