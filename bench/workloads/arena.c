/* The worst case for an embedder: a bump allocator whose objects are only initialized, and that
 * tells tenure of each one. Built with and without RECORDED.
 * Usage: arena REQUESTS */
#include <stdlib.h>
#include <string.h>
#include <tenure.h>

#ifdef RECORDED
#define IF_RECORDED(call) (call)
#else
#define IF_RECORDED(call)
#endif

enum { OBJECTS = 200, LARGEST_OBJECT = 128, ARENAS = 64 };

typedef struct arena {
    size_t used;
    char bytes[OBJECTS * LARGEST_OBJECT];
} arena;

tenure_heap *heap;

__attribute__((noinline)) static void *arena_alloc(arena *owner, size_t size) {
    void *object = owner->bytes + owner->used;
    owner->used += size;
    IF_RECORDED(tenure_alloc(heap, object, size));
    return object;
}

static void arena_reset(arena *owner) {
    IF_RECORDED(tenure_free_range(heap, owner->bytes, owner->used));
    owner->used = 0;
}

int main(int argc, char **argv) {
    static arena arenas[ARENAS];
    IF_RECORDED(tenure_start(NULL));
    IF_RECORDED(heap = tenure_heap_open("arena", NULL));
    long requests = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long request = 0; request < requests; request++) {
        arena *scratch = &arenas[request % ARENAS];
        arena_reset(scratch);
        for (size_t i = 0; i < OBJECTS; i++) {
            size_t size = LARGEST_OBJECT >> i % 4;
            memset(arena_alloc(scratch, size), (int)i, size);
        }
    }
    return 0;
}
