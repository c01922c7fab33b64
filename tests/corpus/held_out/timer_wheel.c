/* Timers wait in a wheel for up to a second, and arrive in uneven bursts.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { SPOKES = 100 };

static struct timer {
    struct timer *next;
    char context[];
} * wheel[SPOKES];

NOINLINE static void add_timer(size_t due) {
    size_t size = random_between(500, 5000);
    struct timer *timer = malloc(sizeof *timer + size);
    fill(timer->context, size);
    timer->next = wheel[due % SPOKES];
    wheel[due % SPOKES] = timer;
}

static void fire(struct timer **spoke) {
    while (*spoke) {
        struct timer *timer = *spoke;
        *spoke = timer->next;
        free(timer);
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        fire(&wheel[run.tick % SPOKES]);
        for (size_t i = heavy_tailed(15, 2000); i > 0; i--) {
            add_timer(run.tick + random_between(1, SPOKES));
        }
    }
}
