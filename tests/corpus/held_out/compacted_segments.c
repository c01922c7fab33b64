/* A store reads its segments at the start. A compactor rewrites them in turn, each to the same
 * size.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { SEGMENTS = 1200, SEGMENT = 64 * KB };

static char *segments[SEGMENTS];

NOINLINE static void read_segments(void) {
    for (size_t i = 0; i < SEGMENTS; i++) {
        segments[i] = malloc(SEGMENT);
        fill(segments[i], SEGMENT);
    }
}

NOINLINE static void compact(char **segment) {
    char *rewritten = malloc(SEGMENT);
    memcpy(rewritten, *segment, SEGMENT);
    free(*segment);
    *segment = rewritten;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    read_segments();
    while (next_tick(&run)) {
        if (run.tick % 2 == 0) {
            compact(&segments[run.tick / 2 % SEGMENTS]);
        }
    }
    for (size_t i = 0; i < SEGMENTS; i++) {
        free(segments[i]);
    }
}
