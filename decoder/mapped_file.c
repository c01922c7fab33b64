#include "decoder/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/offline/memory.h"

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

char *map_file(const char *path, mapped_file *file) {
    *file = (mapped_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return unreadable_fault(errno);
    }
    char *fault = map_descriptor(descriptor, file);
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
