/* Makes a recording to time the reading commands on: a cache that turns over, filled through many
 * stacks, and one leak that grows to a tenth of it.
 * Usage: record DIRECTORY LIVE_SAMPLES BYTES */
#include <stdio.h>
#include <stdlib.h>
#include <tenure.h>
#include <time.h>

#include "base/chance.h"

enum { INTERVAL = 16384, LARGEST_OBJECT = 4096, OBJECTS_PER_SAMPLE = 8, SAMPLES_PER_STACK = 4 };
enum { ROUTE_DEPTH = 12, SHORTEST_RUN_NS = 2000000000 };

static tenure_heap *heap;
static uint64_t random_state = 1;
static uint64_t written, latest_size;

#define FRAME __attribute__((noipa)) static
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

/* Objects are only keys, so they need no memory. */
static const void *object_number(size_t number) {
    return (const void *)(0x100000 + LARGEST_OBJECT * number);
}

FRAME void cache_page(size_t number) {
    tenure_alloc(heap, object_number(number), 1 + random_next(&random_state) % LARGEST_OBJECT);
}

FRAME void open_session(size_t number) {
    tenure_alloc(heap, object_number(number), LARGEST_OBJECT / 2);
}

static void dispatch(size_t number, uint64_t route, int depth);

FRAME void parse_request(size_t number, uint64_t route, int depth) {
    dispatch(number, route, depth);
    NO_TAIL_CALL();
}

FRAME void render_reply(size_t number, uint64_t route, int depth) {
    dispatch(number, route, depth);
    NO_TAIL_CALL();
}

/* Each bit of the route picks a frame. */
static inline __attribute__((always_inline)) void dispatch(size_t number, uint64_t route,
                                                           int depth) {
    if (depth == 0) {
        cache_page(number);
    } else {
        (route & 1 ? parse_request : render_reply)(number, route >> 1, depth - 1);
    }
}

static void note_rotation(void *unused, const tenure_rotation *rotation) {
    (void)unused;
    latest_size = rotation->chunk_size;
    written += rotation->chunk_size;
}

static bool record(size_t samples, uint64_t bytes) {
    size_t cached = samples * OBJECTS_PER_SAMPLE;
    size_t stacks = 1 + samples / SAMPLES_PER_STACK;
    for (size_t next = 0, leaked = 0; written + 2 * latest_size < bytes;) {
        for (size_t end = next ? next + cached / 10 : cached; next < end; next++) {
            tenure_free(heap, object_number(next % cached));
            dispatch(next % cached, random_next(&random_state) % stacks, ROUTE_DEPTH);
        }
        for (; leaked < cached / 10 * written / bytes; leaked++) {
            open_session(cached + leaked);
        }
        if (tenure_rotate() != TENURE_OK) {
            return false;
        }
        /* A shorter run would get no verdicts, and its report would have less to do. */
        nanosleep(&(struct timespec){.tv_nsec = (long)(SHORTEST_RUN_NS * latest_size / bytes)},
                  NULL);
    }
    return true;
}

int main(int argc, char **argv) {
    size_t samples = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    uint64_t bytes = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;
    if (samples == 0 || bytes == 0) {
        fputs("Usage: record DIRECTORY LIVE_SAMPLES BYTES\n", stderr);
        return 2;
    }
    tenure_options options = TENURE_OPTIONS_INIT;
    options.directory = argv[1];
    options.interval = INTERVAL;
    options.seed = 1;
    options.max_disk = 4 * bytes; /* so that no chunk is deleted */
    options.rotates_only_on_poll = true;
    options.after_rotation = note_rotation;
    heap = tenure_heap_open("pool", NULL);
    if (tenure_start(&options) != TENURE_OK || !record(samples, bytes) ||
        tenure_stop() != TENURE_OK) {
        fprintf(stderr, "record: %s\n", tenure_last_error());
        return 1;
    }
    return 0;
}
