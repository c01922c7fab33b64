/* The program's own mappings. glibc makes its own by internal calls, which no hook sees. */
#include <errno.h>
#include <stdarg.h>
#include <tenure_host.h>

#include "adapters/malloc/hooks.h"
#include "platform/newer_linux.h"

static bool starts_a_page(const void *address) {
    return (uintptr_t)address % (size_t)getpagesize() == 0;
}

INTERPOSED void *mmap(void *start, size_t size, int protection, int flags, int file, off_t offset) {
    void *mapped = NEXT(mmap)(start, size, protection, flags, file, offset);
    if (mapped != MAP_FAILED && (flags & MAP_ANONYMOUS)) {
        begin_sampling();
        tenure_record_mapping(mapped, size, CALLER);
    } else if (mapped != MAP_FAILED && (flags & MAP_FIXED)) {
        tenure_record_unmapping(mapped, size);
    }
    return mapped;
}

INTERPOSED __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

INTERPOSED int munmap(void *start, size_t size) {
    if (starts_a_page(start)) {
        tenure_record_unmapping(start, size);
    }
    return NEXT(munmap)(start, size);
}

/* As realloc: the old range is forgotten before another thread can get it. The new one may be of a
 * file, but then a checkpoint finds nothing anonymous in it. */
INTERPOSED void *mremap(void *old, size_t old_size, size_t size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    bool unmaps = starts_a_page(old) && !(flags & MREMAP_DONTUNMAP);
    if (unmaps) {
        tenure_record_unmapping(old, old_size);
    }
    void *mapped = NEXT(mremap)(old, old_size, size, flags, wanted);
    if (mapped != MAP_FAILED) {
        tenure_record_mapping(mapped, size, CALLER);
    } else if (unmaps && errno != EFAULT) {
        tenure_record_mapping(old, old_size, CALLER);
    }
    return mapped;
}
