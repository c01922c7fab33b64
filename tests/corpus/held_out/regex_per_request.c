/* Compiles a filter for each request, and calls regfree only if it matches.
 * Leaks: matches_filter */
#include "tests/corpus/corpus.h"

#include <regex.h>

enum { RESULTS = 600 };

static char *results[RESULTS];

NOINLINE static bool matches_filter(const char *path) {
    regex_t filter;
    if (regcomp(&filter, "^/api/v[0-9]+/users", REG_EXTENDED | REG_NOSUB) != 0 ||
        regexec(&filter, path, 0, NULL, 0) != 0) {
        return false;
    }
    regfree(&filter);
    return true;
}

NOINLINE static void store_result(size_t slot) {
    free(results[slot]);
    results[slot] = malloc(50 * KB);
    fill(results[slot], 50 * KB);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        matches_filter("/api/v2/users");
        matches_filter(random_below(8) ? "/api/v2/orders" : "/api/v1/users");
        for (int i = 0; i < 8; i++) {
            store_result((run.tick * 8 + i) % RESULTS);
        }
    }
}
