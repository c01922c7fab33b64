/* An allocator with C23's frees and a strdup of its own, none of which calls malloc or free. */
#include <stddef.h>
#include <string.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);

void free_sized(void *block, size_t size) {
    __libc_free(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size) {
    free_sized(block, size);
}

void *mi_malloc(size_t size) {
    return __libc_malloc(size);
}

/* It jumps through the library's own table of imports, where the block must not count again. */
void *malloc(size_t size) {
    return mi_malloc(size);
}

char *strdup(const char *text) {
    return strcpy(__libc_malloc(strlen(text) + 1), text);
}
