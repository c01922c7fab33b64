/* A parser takes its nodes from an arena of 64 kB chunks, which is released after each document.
 * Documents take up to a second.
 * Leaks: none */
#include "tests/corpus/corpus.h"

struct chunk {
    struct chunk *next;
    size_t used;
    char space[64 * KB];
};

static struct chunk *arena;

NOINLINE static void *arena_take(size_t size) {
    if (!arena || arena->used + size > sizeof arena->space) {
        struct chunk *chunk = malloc(sizeof *chunk);
        chunk->next = arena;
        chunk->used = 0;
        arena = chunk;
    }
    arena->used += size;
    return arena->space + arena->used - size;
}

static void arena_release(void) {
    while (arena) {
        struct chunk *next = arena->next;
        free(arena);
        arena = next;
    }
}

NOINLINE static void parse_node(void) {
    size_t size = random_between(50, 600);
    fill(arena_take(size), size);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    size_t ticks_left = 50;
    while (next_tick(&run)) {
        for (int i = 0; i < 400; i++) {
            parse_node();
        }
        if (--ticks_left == 0) {
            arena_release();
            ticks_left = random_between(20, 100);
        }
    }
}
