/* An allocator whose calloc calls malloc, and whose malloc calls realloc, as simple ones do. */
#include <malloc.h>
#include <string.h>

extern void *__libc_realloc(void *block, size_t size);

void *realloc(void *block, size_t size) {
    return __libc_realloc(block, size);
}

void *malloc(size_t size) {
    void *volatile nothing = NULL; /* or the compiler would make this a call of malloc */
    void *volatile block = realloc(nothing, size);
    return block;
}

void *calloc(size_t count, size_t size) {
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}
