/* Appends to one text buffer that realloc grows by half, and never flushes it.
 * Leaks: append_line */
#include "tests/corpus/corpus.h"

enum { JOBS = 10000 };

static struct {
    char *text;
    size_t length, capacity;
} journal;
static char *jobs[JOBS];

NOINLINE static void append_line(size_t length) {
    if (journal.length + length > journal.capacity) {
        journal.capacity = (journal.length + length) * 3 / 2;
        char *larger = realloc(journal.text, journal.capacity);
        if (!larger) {
            abort();
        }
        journal.text = larger;
    }
    fill(journal.text + journal.length, length);
    journal.length += length;
}

NOINLINE static void start_job(size_t slot) {
    free(jobs[slot]);
    jobs[slot] = malloc(3 * KB);
    fill(jobs[slot], 3 * KB);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t slot = 0; slot < JOBS; slot++) {
        start_job(slot);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 100; i++) {
            start_job(random_below(JOBS));
            append_line(random_between(100, 400));
        }
    }
    free(journal.text);
}
