/* An allocator of fixed-size blocks that records itself.
 *
 *     cc -g pool.c $(pkg-config --cflags --libs tenure) && ./a.out && tenure report recording */
#include <stdio.h>
#include <tenure.h>
#include <unistd.h>

typedef union block {
    union block *next_free;
    char bytes[256];
} block;

enum { BLOCKS = 100000 };

static block blocks[BLOCKS];
static size_t blocks_used;
static block *free_list;
static tenure_heap *heap;

static void *pool_alloc(void) {
    block *taken = free_list;
    if (taken) {
        free_list = taken->next_free;
    } else if (blocks_used < BLOCKS) {
        taken = &blocks[blocks_used++];
    }
    tenure_alloc(heap, taken, sizeof *taken); /* after each allocation */
    return taken;
}

static void pool_free(block *given) {
    tenure_free(heap, given); /* before the memory can be reused */
    given->next_free = free_list;
    free_list = given;
}

static void handle_message(int number) {
    block *message = pool_alloc();
    if (message && number % 10 != 0) { /* the leak: every tenth is forgotten */
        pool_free(message);
    }
}

int main(void) {
    tenure_options options = TENURE_OPTIONS_INIT;
    options.directory = "recording";
    options.rotate_seconds = 0.1; /* enough checkpoints for a verdict, in a run this short */
    if (tenure_start(&options) != TENURE_OK) {
        fprintf(stderr, "not recording: %s\n", tenure_last_error()); /* the hooks stay harmless */
    }
    heap = tenure_heap_open("pool", NULL);

    for (int number = 0; number < 200000; number++) {
        handle_message(number);
        if (number % 1000 == 0) {
            usleep(10000);
        }
    }
    tenure_stop();
    return 0;
}
