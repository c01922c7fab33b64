/* What a search for paths costs: the host's pause, and the clone's time and memory. The heap is one
 * list of small objects, in order of address.
 *
 * Usage: tenure run --no-report -- search malloc|boehm MEBIBYTES */
#include <gc/gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <tenure_paths.h>

#include "platform/os.h"

enum { OBJECT_SIZE = 64 };

void *volatile list;

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: search malloc|boehm MEBIBYTES\n", stderr);
        return 2;
    }
    bool is_boehm = strcmp(argv[1], "boehm") == 0;
    size_t count = (strtoul(argv[2], NULL, 10) << 20) / OBJECT_SIZE;
    void *volatile *end = &list;
    for (size_t i = 0; i < count; i++) {
        /* With its header or its padding, each takes 64 bytes. */
        end = *end = is_boehm ? GC_malloc(OBJECT_SIZE - 8) : calloc(1, OBJECT_SIZE - 8);
    }
    if (is_boehm) {
        GC_gcollect();
    }
    int64_t start_ns = os_monotonic_ns();
    tenure_status status = tenure_find_paths();
    int64_t resumed_ns = os_monotonic_ns();
    if (status != TENURE_OK || tenure_rotate() != TENURE_OK) {
        fprintf(stderr, "search: %s\n", tenure_last_error());
        return 1;
    }
    int64_t end_ns = os_monotonic_ns();
    struct rusage host;
    struct rusage clone;
    getrusage(RUSAGE_SELF, &host);
    getrusage(RUSAGE_CHILDREN, &clone);
    printf("  %-6s %5s MiB: pause %5.1f ms, search %5.2f s, %4.0f MB of its own\n", argv[1],
           argv[2], (double)(resumed_ns - start_ns) / NS_PER_MS,
           (double)(end_ns - resumed_ns) / NS_PER_S,
           (double)(clone.ru_maxrss - host.ru_maxrss) * 1024 / 1e6);
    return 0;
}
