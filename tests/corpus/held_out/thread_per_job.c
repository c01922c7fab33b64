/* Starts a thread for each job, and joins it some time later. The job's result waits until then.
 * Leaks: none
 * Threads: yes */
#include "tests/corpus/corpus.h"

#include <pthread.h>

enum { JOBS = 16 };

NOINLINE static void *run_job(void *size) {
    char *result = malloc((size_t)size);
    fill(result, (size_t)size);
    return result;
}

static void collect(pthread_t job) {
    void *result;
    pthread_join(job, &result);
    free(result);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    pthread_t jobs[JOBS];
    size_t started = 0;
    while (next_tick(&run)) {
        if (run.tick % 5 != 0) {
            continue;
        }
        pthread_t *job = &jobs[started % JOBS];
        if (started++ >= JOBS) {
            collect(*job);
        }
        pthread_create(job, NULL, run_job, (void *)random_between(100 * KB, 1 * MB));
    }
    for (size_t i = 0; i < JOBS && i < started; i++) {
        collect(jobs[i]);
    }
}
