/* Loses 1 MB of header copies a second, beside a cache of 120 MB that turns over all the time.
 * Leaks: parse_header */
#include "tests/corpus/corpus.h"

enum { PAGES = 30000 };

static char *pages[PAGES];

NOINLINE static void cache_page(size_t slot) {
    size_t size = random_between(1 * KB, 7 * KB);
    free(pages[slot]);
    pages[slot] = malloc(size);
    fill(pages[slot], size);
}

NOINLINE static bool parse_header(const char *header) {
    char *copy = strdup(header);
    use(copy);
    if (!strchr(copy, ':')) {
        return false;
    }
    free(copy);
    return true;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    char header[400] = {0};
    fill(header, sizeof header - 1);
    for (size_t slot = 0; slot < PAGES; slot++) {
        cache_page(slot);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 100; i++) {
            header[10] = random_below(4) ? ':' : ' ';
            if (parse_header(header)) {
                cache_page(random_below(PAGES));
            }
        }
    }
}
