/* A cache with a fixed number of slots and random eviction, whose objects range from 200 bytes to
 * a megabyte, so that its size wanders.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { SLOTS = 20000 };

static char *objects[SLOTS];

NOINLINE static void fetch_object(size_t slot) {
    size_t size = heavy_tailed(200, 1 * MB);
    free(objects[slot]);
    objects[slot] = malloc(size);
    fill(objects[slot], size);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        fetch_object(slot);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 80; i++) {
            fetch_object(random_below(SLOTS));
        }
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        free(objects[slot]);
    }
}
