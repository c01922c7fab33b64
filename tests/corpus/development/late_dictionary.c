/* Loads a dictionary once, when the first request that needs it comes, four and a half seconds in.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { WORDS = 100000, SESSIONS = 5000 };

static char *words[WORDS], *sessions[SESSIONS];

NOINLINE static void load_dictionary(void) {
    for (size_t i = 0; i < WORDS; i++) {
        size_t size = random_between(40, 300);
        words[i] = malloc(size);
        fill(words[i], size);
    }
}

NOINLINE static void renew_session(size_t slot) {
    free(sessions[slot]);
    sessions[slot] = malloc(2 * KB);
    fill(sessions[slot], 2 * KB);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        for (int i = 0; i < 60; i++) {
            renew_session((run.tick * 60 + i) % SESSIONS);
        }
        if (run.tick == 450) {
            load_dictionary();
        }
    }
}
