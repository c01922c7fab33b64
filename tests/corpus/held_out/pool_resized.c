/* An operator doubles a pool of buffers, once, thirteen seconds in.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { FIRST = 1500, BUFFER = 16 * KB };

static char *buffers[2 * FIRST];
static size_t count;

NOINLINE static void resize_pool(size_t wanted) {
    for (; count < wanted; count++) {
        buffers[count] = malloc(BUFFER);
        fill(buffers[count], BUFFER);
    }
}

NOINLINE static void handle_request(void) {
    char *copy = strndup(buffers[random_below(count)], 4 * KB);
    use(copy);
    free(copy);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        resize_pool(run.tick < 1300 ? FIRST : 2 * FIRST);
        for (int i = 0; i < 20; i++) {
            handle_request();
        }
    }
}
