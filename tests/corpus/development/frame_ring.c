/* A recorder keeps its last seven frames of 12 MB, and replaces the oldest every 0.7 seconds.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { FRAME = 12 * MB, FRAMES = 7 };

static char *frames[FRAMES];

NOINLINE static void capture_frame(void) {
    static size_t next;
    char *frame = malloc(FRAME);
    fill(frame, FRAME);
    free(frames[next % FRAMES]);
    frames[next++ % FRAMES] = frame;
}

NOINLINE static void encode_slice(void) {
    char *slice = malloc(50 * KB);
    fill(slice, 50 * KB);
    free(slice);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (int i = 0; i < FRAMES; i++) {
        capture_frame();
    }
    while (next_tick(&run)) {
        if (run.tick % 70 == 69) {
            capture_frame();
        }
        encode_slice();
    }
}
