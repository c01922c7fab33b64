/* Records from inside its own malloc, and fails if a hook calls that malloc again. */
#include <pthread.h>
#include <stdlib.h>
#include <tenure.h>
#include <unistd.h>

extern void *__libc_malloc(size_t size);
extern void *__libc_calloc(size_t count, size_t size);
extern void *__libc_realloc(void *block, size_t size);

static tenure_heap *heap;
static __thread bool is_in_hook;

static void *recorded(void *block, size_t size) {
    if (is_in_hook) {
        abort();
    }
    is_in_hook = true;
    tenure_alloc(heap, block, size);
    tenure_move(heap, block, &block);
    tenure_free(heap, &block);
    is_in_hook = false;
    return block;
}

void *malloc(size_t size) {
    return recorded(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size) {
    return recorded(__libc_calloc(count, size), count * size);
}

void *realloc(void *block, size_t size) {
    return recorded(__libc_realloc(block, size), size);
}

static void *allocate_for_a_while(void *unused) {
    for (int i = 0; i < 100; i++) {
        free(malloc(1 << 20));
        usleep(1000);
    }
    return unused;
}

int main(void) {
    heap = tenure_heap_open("own", NULL);
    pthread_t thread;
    return tenure_start(NULL) || pthread_create(&thread, NULL, allocate_for_a_while, NULL) ||
           pthread_join(thread, NULL);
}
