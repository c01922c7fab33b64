/* One site that allocates 8 GB a second for 20 s, and leaks one block in so many.
 * Usage: rare_leak PERIOD */
#include <stdlib.h>
#include <time.h>

enum { STEPS = 20000, STEP_NS = 1000000, BLOCKS_PER_STEP = 8000, BLOCK = 1000 };

int main(int argc, char **argv) {
    long period = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (period < 1) {
        return 2;
    }
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (long count = 1; count <= (long)STEPS * BLOCKS_PER_STEP; count++) {
        void *volatile block = malloc(BLOCK);
        if (count % period != 0) {
            free(block);
        }
        if (count % BLOCKS_PER_STEP == 0) {
            long ns = due.tv_nsec + STEP_NS;
            due = (struct timespec){due.tv_sec + ns / 1000000000, ns % 1000000000};
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        }
    }
    return 0;
}
