/* Reads the first line of each upload through stdio, and does not close the ones that it rejects.
 * Leaks: read_upload */
#include "tests/corpus/corpus.h"

enum { RECENT = 3000 };

static char *recent[RECENT];

NOINLINE static bool read_upload(char *text) {
    char line[64];
    FILE *stream = fmemopen(text, strlen(text), "r");
    if (!stream || !fgets(line, sizeof line, stream) || line[0] != '#') {
        return false;
    }
    fclose(stream);
    return true;
}

NOINLINE static void store_upload(void) {
    static size_t next;
    char **slot = &recent[next++ % RECENT];
    free(*slot);
    *slot = malloc(8 * KB);
    fill(*slot, 8 * KB);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    static char good[] = "# table\n1 2\n", bad[] = "<html>\n";
    while (next_tick(&run)) {
        for (int i = 0; i < 50; i++) {
            if (read_upload(random_below(25) ? good : bad)) {
                store_upload();
            }
        }
    }
}
