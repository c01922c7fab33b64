/* Fills a heap, and then leaves it alone for two spells. Prints its resident kB, and the
 * microseconds of CPU time and the bytes of writes in the second spell, of all its threads.
 * Usage: hoard MEGABYTES SECONDS_A_SPELL */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1000 };

void *volatile list;

static long number_in(const char *path, const char *label) {
    char line[256];
    long number = 0;
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            number = strtol(line + strlen(label), NULL, 10);
        }
    }
    if (!file || fclose(file) != 0) {
        abort();
    }
    return number;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: hoard MEGABYTES SECONDS_A_SPELL\n", stderr);
        return 2;
    }
    for (long left = strtol(argv[1], NULL, 10) * 1000000 / BLOCK_SIZE; left > 0; left--) {
        void **block = malloc(BLOCK_SIZE);
        if (!block) {
            abort();
        }
        *block = list;
        list = block;
    }
    unsigned seconds = (unsigned)strtoul(argv[2], NULL, 10);
    sleep(seconds);
    long written = number_in("/proc/self/io", "wchar:");
    clock_t busy = clock();
    sleep(seconds);
    busy = clock() - busy;
    written = number_in("/proc/self/io", "wchar:") - written;
    printf("%ld %ld %ld\n", number_in("/proc/self/smaps_rollup", "Rss:"), (long)busy, written);
    return 0;
}
