/* A program with an allocator linked into it, which takes the place of any preloaded malloc. */
#include <stddef.h>
#include <string.h>

static _Alignas(16) char memory[8 << 20];
static size_t used;

void *malloc(size_t size) {
    used += (size + 15) / 16 * 16;
    return memory + used - (size + 15) / 16 * 16;
}

void free(void *block) {}

void *calloc(size_t count, size_t size) {
    return malloc(count * size);
}

void *realloc(void *block, size_t size) {
    return block ? memmove(malloc(size), block, size) : malloc(size);
}

int main(void) {
    memset(malloc(4 << 20), 1, 4 << 20);
    return 0;
}
