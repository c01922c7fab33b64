/* What the corpus's C and C++ programs share: a pace that never reads the clock, and random numbers
 * that are the same in every run. */
#ifndef TENURE_TESTS_CORPUS_CORPUS_H
#define TENURE_TESTS_CORPUS_CORPUS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As if in a file of its own, so that the function has a name without debug information too. */
#define NOINLINE __attribute__((noinline))

enum { TICKS_PER_S = 100, KB = 1000, MB = 1000 * KB };

struct run {
    long tick, length;
};

static inline struct run start_run(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "Usage: %s SECONDS\n", argv[0]);
        exit(2);
    }
    struct run run = {-1, atol(argv[1]) * TICKS_PER_S};
    return run;
}

static inline bool next_tick(struct run *run) {
    usleep(1000000 / TICKS_PER_S);
    return ++run->tick < run->length;
}

static inline size_t random_below(size_t limit) {
    static __thread uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

static inline size_t random_between(size_t least, size_t most) {
    return least + random_below(most - least + 1);
}

/* Each doubling is half as likely, so that every size class has about as many bytes. */
static inline size_t heavy_tailed(size_t least, size_t most) {
    size_t size = least;
    while (size * 4 <= most && random_below(2)) {
        size *= 2;
    }
    return random_between(size, size * 2);
}

/* Keeps the compiler from removing an allocation that nothing reads. */
static inline void use(const void *block) {
    __asm__ volatile("" : : "r"(block) : "memory");
}

static inline void fill(void *block, size_t size) {
    memset(block, 'x', size);
    use(block);
}

#endif
