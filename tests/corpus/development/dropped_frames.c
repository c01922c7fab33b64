/* A camera loses its 12 MB frame buffer each time it reconnects: eight times in 20 seconds.
 * Leaks: open_camera
 * From: 16 s */
#include "tests/corpus/corpus.h"

enum { FRAME = 12 * MB, THUMBNAILS = 400 };

static char *frame, *thumbnails[THUMBNAILS];

NOINLINE static void open_camera(void) {
    frame = malloc(FRAME);
    fill(frame, FRAME);
}

NOINLINE static void make_thumbnail(size_t slot) {
    free(thumbnails[slot]);
    thumbnails[slot] = malloc(30 * KB);
    memcpy(thumbnails[slot], frame, 30 * KB);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        if (run.tick % 250 == 0) {
            open_camera();
        }
        for (int i = 0; i < 5; i++) {
            make_thumbnail((run.tick * 5 + i) % THUMBNAILS);
        }
    }
}
