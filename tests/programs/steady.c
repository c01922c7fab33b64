/* Usage: steady SECONDS. Keeps a cache of 4 MB, and renews a part of it each millisecond. */
#include <stdlib.h>
#include <unistd.h>

enum { ENTRIES = 1000, ENTRY_SIZE = 4000, RENEWED_PER_MS = 10 };

static void *volatile cache[ENTRIES];

int main(int argc, char **argv) {
    long renewals = argc > 1 ? atol(argv[1]) * 1000 * RENEWED_PER_MS : 0;
    for (long i = 0; i < ENTRIES + renewals; i++) {
        free(cache[i % ENTRIES]);
        cache[i % ENTRIES] = calloc(1, ENTRY_SIZE);
        if (i >= ENTRIES && i % RENEWED_PER_MS == 0) {
            usleep(1000);
        }
    }
    return 0;
}
