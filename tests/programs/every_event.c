/* Makes a recording that has every kind of event, under `tenure run --interval 1 --locks`. Those in
 * tests/recordings are of this program. */
#include <pthread.h>
#include <stdlib.h>
#include <tenure_probes.h>

#define SITE __attribute__((noipa)) static

enum { BLOCKS = 10, MORE_THAN_FIT = 21000, WAIT_NS = 5000000 };

typedef struct block {
    struct block *next;
    char filling[92];
} __attribute__((packed)) block;

block *small_blocks;

SITE void keep_small_blocks(void) {
    for (int i = 0; i < BLOCKS; i++) {
        block *added = malloc(sizeof *added);
        added->next = small_blocks;
        small_blocks = added;
    }
}

SITE void *lose_a_block(void *unused) {
    pthread_setname_np(pthread_self(), "loser");
    static void *volatile lost;
    lost = malloc(300);
    lost = NULL;
    return unused;
}

static void walk(void *context, tenure_stack *stack) {
    tenure_stack_push(stack, "make_pair", "script.toy", 7);
}

static void *stays(void *context, void *object) {
    return object;
}

static void keep_a_language_s_object(void) {
    tenure_heap_options how = TENURE_HEAP_OPTIONS_INIT;
    how.collected = true;
    how.walk_stack = walk;
    tenure_heap *heap = tenure_heap_open("toy", &how);
    static char pair[48];
    tenure_alloc(heap, pair, sizeof pair);
    tenure_set_type(heap, pair, "Pair");
    tenure_sweep(heap, stays, NULL);
}

/* Objects of one byte, so that the thinning spares all others. */
static void overflow_the_table(void) {
    tenure_heap *heap = tenure_heap_open("specks", NULL);
    static char specks[MORE_THAN_FIT][16];
    for (int i = 0; i < MORE_THAN_FIT; i++) {
        tenure_alloc(heap, specks[i], 1);
    }
    tenure_heap_close(heap);
}

SITE void wait_for_a_lock(void) {
    static int lock;
    tenure_record_wait(&lock, "spinlock", WAIT_NS, NULL);
    __asm__ volatile("");
}

int main(void) {
    tenure_start(NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, lose_a_block, NULL);
    pthread_join(thread, NULL);
    keep_small_blocks();
    keep_a_language_s_object();
    overflow_the_table();
    wait_for_a_lock();
    TENURE_SNAPSHOT(tenure_profiler_open("demo", NULL), "done", NULL);
    return 0;
}
