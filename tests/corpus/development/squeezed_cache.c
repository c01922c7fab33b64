/* Cursors and cached rows share one budget. Cursors are never closed, so they push the cache out
 * while the total stays level.
 * Leaks: open_cursor */
#include "tests/corpus/corpus.h"

#include <sys/queue.h>

enum { BUDGET = 110 * MB };

struct block {
    STAILQ_ENTRY(block) link;
    size_t size;
};

static STAILQ_HEAD(, block) rows = STAILQ_HEAD_INITIALIZER(rows), cursors = STAILQ_HEAD_INITIALIZER(
                                                                      cursors);
static size_t used;

static void charge(struct block *block, size_t size) {
    fill(block, size);
    block->size = size;
    used += size;
    while (used > BUDGET && !STAILQ_EMPTY(&rows)) {
        struct block *oldest = STAILQ_FIRST(&rows);
        STAILQ_REMOVE_HEAD(&rows, link);
        used -= oldest->size;
        free(oldest);
    }
}

NOINLINE static void cache_row(void) {
    size_t size = random_between(1 * KB, 5 * KB);
    struct block *row = malloc(size);
    charge(row, size);
    STAILQ_INSERT_TAIL(&rows, row, link);
}

NOINLINE static void open_cursor(void) {
    struct block *cursor = malloc(600);
    charge(cursor, 600);
    STAILQ_INSERT_TAIL(&cursors, cursor, link);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (used < BUDGET - 10 * KB) {
        cache_row();
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 50; i++) {
            open_cursor();
            cache_row();
        }
    }
}
