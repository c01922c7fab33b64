/* One thread that allocates beside a heap and some libraries, and prints its longest pause in
 * milliseconds of its own CPU time. Usage: pauses SECONDS MEGABYTES [RELAY]... */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BLOCK_SIZE = 1000 };

static void *volatile list;

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void keep_block(void *unused) {
    (void)unused;
    void **block = malloc(BLOCK_SIZE);
    if (!block) {
        abort();
    }
    *block = list;
    list = block;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: pauses SECONDS MEGABYTES [RELAY]...\n", stderr);
        return 2;
    }
    for (int i = 3; i < argc; i++) {
        void (*relay)(void (*)(void *), void *) = dlsym(dlopen(argv[i], RTLD_NOW), "relay");
        relay(keep_block, NULL);
    }
    for (long left = strtol(argv[2], NULL, 10) * 1000000 / BLOCK_SIZE; left > 0; left--) {
        keep_block(NULL);
    }
    double longest = 0;
    double before = cpu_ms();
    for (double end = before + 1e3 * strtod(argv[1], NULL); before < end;) {
        void *volatile block = malloc(BLOCK_SIZE);
        free(block);
        double now = cpu_ms();
        longest = now - before > longest ? now - before : longest;
        before = now;
    }
    printf("%.1f\n", longest);
    return 0;
}
