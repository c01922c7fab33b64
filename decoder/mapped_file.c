#include "decoder/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/offline/memory.h"
#include "decoder/limits.h"

#define GZIP_MAGIC "\x1f\x8b"

enum { RELEASE_STEP = 1 << 20 };

char *unreadable_fault(int error) {
    return format_string("cannot be read: %s", strerror(error));
}

static char *map_descriptor(int descriptor, mapped_file *file) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return unreadable_fault(errno);
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        return copy_string(S_ISREG(status.st_mode) ? "is empty" : "is not a file");
    }
    file->size = (size_t)status.st_size;
    file->bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return file->bytes == MAP_FAILED ? unreadable_fault(errno) : NULL;
}

void unpacked_file_free(unpacked_file *latest) {
    if (latest->path) {
        close(latest->descriptor);
        free(latest->path);
    }
    *latest = (unpacked_file){0};
}

/* Of a file that is cut short, the chunks before the cut can still be read. */
static char *unpack(gzFile packed, int out) {
    char block[1 << 16];
    size_t total = 0;
    for (int size; (size = gzread(packed, block, sizeof block)) > 0;) {
        if ((total += (size_t)size) > LARGEST_UNPACKED_FILE) {
            return format_string("unpacks to more than the limit of %d GiB: gunzip it first",
                                 LARGEST_UNPACKED_FILE >> 30);
        }
        if (write(out, block, (size_t)size) != size) {
            return format_string("cannot be unpacked: %s", strerror(errno));
        }
    }
    int error = Z_OK;
    gzerror(packed, &error);
    return error == Z_OK || (error == Z_BUF_ERROR && total > 0)
               ? NULL
               : copy_string("is damaged: gzip cannot unpack it");
}

/* Takes over the descriptor. */
static char *map_gzipped(const char *path, int descriptor, mapped_file *file,
                         unpacked_file *latest) {
    unpacked_file_free(latest);
    gzFile packed = gzdopen(descriptor, "r");
    if (!packed) {
        out_of_memory();
    }
    *latest = (unpacked_file){copy_string(path), memfd_create("unpacked", MFD_CLOEXEC)};
    char *fault =
        latest->descriptor < 0 ? unreadable_fault(errno) : unpack(packed, latest->descriptor);
    gzclose(packed);
    if (fault) {
        unpacked_file_free(latest);
    }
    return fault ? fault : map_descriptor(latest->descriptor, file);
}

char *map_file(const char *path, mapped_file *file, unpacked_file *latest) {
    *file = (mapped_file){0};
    if (latest->path && strcmp(latest->path, path) == 0) {
        return map_descriptor(latest->descriptor, file);
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return unreadable_fault(errno);
    }
    char *fault = map_descriptor(descriptor, file);
    if (!fault && file->size >= 2 && memcmp(file->bytes, GZIP_MAGIC, 2) == 0) {
        unmap_file(file);
        return map_gzipped(path, descriptor, file, latest);
    }
    close(descriptor);
    return fault;
}

void unmap_file(const mapped_file *file) {
    munmap((void *)file->bytes, file->size);
}

size_t release_pages(const mapped_file *file, size_t released, size_t offset) {
    size_t size = (offset - released) / RELEASE_STEP * RELEASE_STEP;
    if (size > 0) {
        madvise((void *)(file->bytes + released), size, MADV_DONTNEED);
    }
    return released + size;
}
