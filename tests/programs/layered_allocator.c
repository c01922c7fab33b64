/* An allocator whose calloc calls malloc, as simple ones do. */
#include <malloc.h>
#include <string.h>

extern void *__libc_malloc(size_t size);

void *malloc(size_t size) {
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}
