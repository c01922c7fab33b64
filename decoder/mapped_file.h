/* A file of chunks, in memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct mapped_file {
    const uint8_t *bytes;
    size_t size;
} mapped_file;

/* The gzipped file that was mapped last, so that it is not unpacked anew for each of its chunks.
 * All zero is none. */
typedef struct unpacked_file {
    char *path;
    int descriptor;
} unpacked_file;

void unpacked_file_free(unpacked_file *latest);

/* Takes only a regular file with bytes in it, and unpacks it if it is gzipped. Returns NULL, or
 * what is wrong, as in "is empty", which the caller frees. */
char *map_file(const char *path, mapped_file *file, unpacked_file *latest);
void unmap_file(const mapped_file *file);

/* Gives back the pages from `released` to about `offset`, or a long file would end up resident as a
 * whole. Returns how far it is released. */
size_t release_pages(const mapped_file *file, size_t released, size_t offset);

/* The fault of a file that gave that errno. Free the result. */
char *unreadable_fault(int error);
