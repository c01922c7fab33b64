/* Searches a list of 64 MB of small objects in scattered order, and prints the clone's own memory.
 * With a file and a text, the clone writes the one into the other and then hangs, while the host
 * writes to two thirds of the list. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <tenure_paths.h>
#include <unistd.h>

enum { COUNT = 1 << 21, STRIDE = 1296121 };

static struct cell {
    struct cell *next;
    char payload[24];
} cells[COUNT];

static void list_roots(void *context, tenure_search *search) {
    char **arguments = context;
    if (*arguments && write(open(*arguments, O_WRONLY), arguments[1], strlen(arguments[1])) > 0) {
        for (;;) {
            pause();
        }
    }
    tenure_search_root(search, "cells", cells);
}

static void list_references(void *unused, tenure_search *search, const void *object) {
    tenure_search_reference(search, NULL, ((const struct cell *)object)->next);
}

static size_t measure(void *unused, const void *object, const char **type) {
    return sizeof *cells;
}

int main(int argc, char **argv) {
    tenure_start(NULL);
    tenure_heap *heap = tenure_heap_open("cells", NULL);
    tenure_heap_set_tracer(heap, &(tenure_tracer){sizeof(tenure_tracer), argv + 1, list_roots,
                                                  list_references, measure});
    for (size_t i = 0; i < COUNT; i++) {
        cells[i].next = &cells[(i + STRIDE) % COUNT];
        tenure_alloc(heap, &cells[i], sizeof *cells);
    }
    tenure_find_paths();
    for (size_t i = 0; argc > 1 && i < COUNT * 2 / 3; i++) {
        cells[i].payload[0] = 1;
    }
    tenure_stop();
    struct rusage host;
    struct rusage clone;
    getrusage(RUSAGE_SELF, &host);
    getrusage(RUSAGE_CHILDREN, &clone);
    printf("%ld\n", (clone.ru_maxrss - host.ru_maxrss) * 1024);
}
