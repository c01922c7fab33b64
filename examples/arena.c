/* Arenas that are carved from malloc's blocks, and freed whole. One kind of request forgets to.
 *
 *     cc -g arena.c $(pkg-config --cflags --libs tenure) && tenure run -- ./a.out */
#include <stdlib.h>
#include <tenure.h>
#include <unistd.h>

enum { ARENA_SIZE = 16 * 1024 };

typedef struct arena {
    size_t used;
    char bytes[ARENA_SIZE];
} arena;

static tenure_heap *heap;
static size_t used_bytes, committed_bytes;
static arena *volatile forgotten;

static arena *arena_new(void) {
    arena *made = malloc(sizeof *made);
    if (!made) {
        abort();
    }
    made->used = 0;
    committed_bytes += ARENA_SIZE;
    return made;
}

static void *arena_alloc(arena *owner, size_t size) {
    void *object = owner->bytes + owner->used;
    owner->used += size;
    used_bytes += size;
    tenure_alloc(heap, object, size);
    return object;
}

static void arena_delete(arena *owner) {
    tenure_free_range(heap, owner->bytes, owner->used);
    used_bytes -= owner->used;
    committed_bytes -= ARENA_SIZE;
    free(owner);
}

static void parse_query(arena *scratch) {
    for (int i = 0; i < 100; i++) {
        arena_alloc(scratch, 48);
    }
}

static void parse_upload(arena *scratch) {
    for (int i = 0; i < 10; i++) {
        arena_alloc(scratch, 1200);
    }
}

static void handle_request(int number) {
    arena *scratch = arena_new();
    if (number % 10 == 0) {
        parse_upload(scratch);
        forgotten = scratch; /* the leak */
    } else {
        parse_query(scratch);
        arena_delete(scratch);
    }
    tenure_heap_set_usage(heap, used_bytes, committed_bytes);
}

int main(void) {
    /* The arenas' bytes are malloc's too, and must not be added to the total again. */
    tenure_heap_options how = TENURE_HEAP_OPTIONS_INIT;
    how.parent = tenure_heap_open("malloc", NULL);
    heap = tenure_heap_open("arena", &how);

    for (int number = 0; number < 10000; number++) {
        handle_request(number);
        if (number % 50 == 0) {
            usleep(10000);
        }
    }
    return 0;
}
