/* A file of chunks, in memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct mapped_file {
    const uint8_t *bytes;
    size_t size;
} mapped_file;

/* Takes only a regular file with bytes in it. Returns NULL, or what is wrong, as in "is empty",
 * which the caller frees. */
char *map_file(const char *path, mapped_file *file);
void unmap_file(const mapped_file *file);

/* Gives back the pages from `released` to about `offset`, or a long file would end up resident as a
 * whole. Returns how far it is released. */
size_t release_pages(const mapped_file *file, size_t released, size_t offset);

/* The fault of a file that gave that errno. Free the result. */
char *unreadable_fault(int error);
