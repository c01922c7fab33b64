/* Interns labels in a chained table, but they hold a request's id and so never repeat.
 * Leaks: intern */
#include "tests/corpus/corpus.h"

enum { BUCKETS = 1 << 18, SAMPLES = 12000 };

static struct label {
    struct label *next;
    char *text;
} * buckets[BUCKETS];
static char *samples[SAMPLES];

NOINLINE static void intern(const char *text, size_t hash) {
    struct label **link = &buckets[hash % BUCKETS];
    while (*link && strcmp((*link)->text, text) != 0) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = calloc(1, sizeof **link);
        (*link)->text = strdup(text);
    }
}

NOINLINE static void keep_sample(size_t slot) {
    size_t size = heavy_tailed(400, 100 * KB);
    free(samples[slot]);
    samples[slot] = malloc(size);
    fill(samples[slot], size);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    size_t id = 0;
    while (next_tick(&run)) {
        for (int i = 0; i < 130; i++, id++) {
            char text[128];
            snprintf(text, sizeof text,
                     "http_requests_total{method=\"GET\",status=\"200\",request=\"%032zu\"}", id);
            intern(text, id);
            keep_sample(id % SAMPLES);
        }
    }
}
