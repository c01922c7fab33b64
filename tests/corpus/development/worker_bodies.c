/* Four workers read bodies of very uneven sizes, and lose the ones whose request times out.
 * Leaks: read_body
 * Threads: yes */
#include "tests/corpus/corpus.h"

#include <pthread.h>

enum { WORKERS = 4, REPLIES = 1000 };

NOINLINE static char *read_body(void) {
    size_t size = heavy_tailed(200, 256 * KB);
    char *body = malloc(size);
    fill(body, size);
    return body;
}

NOINLINE static void keep_reply(char **slot) {
    free(*slot);
    *slot = malloc(6 * KB);
    fill(*slot, 6 * KB);
}

static void *work(void *shared) {
    struct run run = *(struct run *)shared;
    char *replies[REPLIES] = {0};
    size_t next = 0;
    while (next_tick(&run)) {
        for (int i = 0; i < 20; i++) {
            char *body = read_body();
            if (random_below(5) == 0) {
                continue;
            }
            keep_reply(&replies[next++ % REPLIES]);
            free(body);
        }
    }
    for (size_t i = 0; i < REPLIES; i++) {
        free(replies[i]);
    }
    return NULL;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        pthread_create(&workers[i], NULL, work, &run);
    }
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i], NULL);
    }
}
