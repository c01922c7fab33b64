/* The number of open connections swells and ebbs every three seconds.
 * Leaks: none */
#include "tests/corpus/corpus.h"

#include <math.h>

enum { MOST = 4000, BUFFER = 8 * KB };

static char *connections[MOST];
static size_t open_count;

NOINLINE static void open_connection(void) {
    char *buffer = malloc(BUFFER);
    fill(buffer, BUFFER);
    connections[open_count++] = buffer;
}

static void close_connection(void) {
    size_t which = random_below(open_count);
    free(connections[which]);
    connections[which] = connections[--open_count];
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        size_t wanted = (size_t)(2500 + 1400 * sin((double)run.tick * 2 * M_PI / 300));
        while (open_count < wanted + 10) {
            open_connection();
        }
        while (open_count > wanted) {
            close_connection();
        }
    }
}
