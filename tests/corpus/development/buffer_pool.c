/* Three workers borrow buffers from a free list, which keeps all that it has ever had. The first
 * rush is the largest.
 * Leaks: none
 * Threads: yes */
#include "tests/corpus/corpus.h"

#include <pthread.h>

enum { WORKERS = 3, RUSH = 300 };

struct buffer {
    struct buffer *next;
    char bytes[32 * KB];
};

static struct buffer *spare;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

NOINLINE static struct buffer *borrow_buffer(void) {
    pthread_mutex_lock(&lock);
    struct buffer *buffer = spare;
    spare = buffer ? buffer->next : NULL;
    pthread_mutex_unlock(&lock);
    if (!buffer) {
        buffer = malloc(sizeof *buffer);
        fill(buffer, sizeof *buffer);
    }
    return buffer;
}

static void return_buffer(struct buffer *buffer) {
    pthread_mutex_lock(&lock);
    buffer->next = spare;
    spare = buffer;
    pthread_mutex_unlock(&lock);
}

NOINLINE static void log_batch(void) {
    char *line = malloc(4 * KB);
    fill(line, 4 * KB);
    free(line);
}

static void *work(void *shared) {
    struct run run = *(struct run *)shared;
    struct buffer *held[RUSH];
    size_t count = 0;
    while (next_tick(&run)) {
        size_t wanted = run.tick < 20 ? RUSH : random_below(RUSH);
        while (count < wanted) {
            held[count++] = borrow_buffer();
        }
        while (count > wanted) {
            return_buffer(held[--count]);
        }
        log_batch();
    }
    while (count > 0) {
        return_buffer(held[--count]);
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
