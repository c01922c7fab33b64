/* One function loads a table from a snapshot, and another replaces its rows one for one.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { ROWS = 150000, ROW = 400 };

static char *rows[ROWS];

NOINLINE static void load_snapshot(void) {
    for (size_t i = 0; i < ROWS; i++) {
        rows[i] = malloc(ROW);
        fill(rows[i], ROW);
    }
}

NOINLINE static void refresh_row(size_t i) {
    char *fresh = malloc(ROW);
    fill(fresh, ROW);
    free(rows[i]);
    rows[i] = fresh;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    load_snapshot();
    while (next_tick(&run)) {
        for (int i = 0; i < 50; i++) {
            refresh_row((run.tick * 50 + i) % ROWS);
        }
    }
}
