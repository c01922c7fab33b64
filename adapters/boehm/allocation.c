/* libgc's allocation functions, but for those that hand out free lists. */
#include <string.h>

#include "adapters/boehm/collector.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Some functions return an address inside the object. The pointer stays on this stack meanwhile,
 * so a collection cannot take the object before its sample is in the table. */
__attribute__((noinline)) static void record(void *object, size_t size, const void *caller) {
    tenure_record_alloc(collector.heap, object ? collector.base(object) : NULL, size, caller);
    GC_reachable_here(object);
}

static inline void count(void *object, size_t size, const void *caller) {
    if (tenure_sample_due(size)) {
        record(object, size, caller);
    }
}

/* The adapter is set up before the call, which may be the one that starts libgc's threads. */
#define ALLOCATOR(type, name, parameters, arguments, bytes) \
    INTERPOSED type *name parameters {                      \
        if (!is_outer_call(__func__, CALLER)) {             \
            return NEXT(name) arguments;                    \
        }                                                   \
        type *object = NEXT(name) arguments;                \
        count(object, bytes, CALLER);                       \
        return object;                                      \
    }

#define BY_SIZE(name) ALLOCATOR(void, name, (size_t size), (size), size)
#define BY_SIZE_AND(name, type) ALLOCATOR(void, name, (size_t size, type more), (size, more), size)
#define DEBUG_BY_SIZE(name) \
    ALLOCATOR(void, name, (size_t size, const char *file, int line), (size, file, line), size)

/* The two busiest are only jumps to GC_malloc_kind, which would come through a second wrapper. */
#define BY_SIZE_AS_KIND(name, kind)                                                       \
    INTERPOSED void *name(size_t size) {                                                  \
        if (!is_outer_call(__func__, CALLER)) {                                           \
            return NEXT(name)(size);                                                      \
        }                                                                                 \
        void *object =                                                                    \
            collector.malloc_kind ? collector.malloc_kind(size, kind) : NEXT(name)(size); \
        count(object, size, CALLER);                                                      \
        return object;                                                                    \
    }

BY_SIZE_AS_KIND(GC_malloc, GC_I_NORMAL)
BY_SIZE_AS_KIND(GC_malloc_atomic, GC_I_PTRFREE)
BY_SIZE(GC_malloc_uncollectable)
BY_SIZE(GC_malloc_atomic_uncollectable)
BY_SIZE(GC_malloc_stubborn)
BY_SIZE(GC_malloc_ignore_off_page)
BY_SIZE(GC_malloc_atomic_ignore_off_page)
BY_SIZE(GC_debug_malloc_replacement)
BY_SIZE_AND(GC_malloc_kind, int)
BY_SIZE_AND(GC_malloc_kind_global, int)
BY_SIZE_AND(GC_generic_malloc, int)
BY_SIZE_AND(GC_generic_malloc_ignore_off_page, int)
BY_SIZE_AND(GC_generic_malloc_uncollectable, int)
BY_SIZE_AND(GC_generic_or_special_malloc, int)
BY_SIZE_AND(GC_malloc_explicitly_typed, GC_descr)
BY_SIZE_AND(GC_malloc_explicitly_typed_ignore_off_page, GC_descr)
BY_SIZE_AND(GC_gcj_malloc, void *)
BY_SIZE_AND(GC_gcj_malloc_ignore_off_page, void *)
BY_SIZE_AND(GC_finalized_malloc, const struct GC_finalizer_closure *)
DEBUG_BY_SIZE(GC_debug_malloc)
DEBUG_BY_SIZE(GC_debug_malloc_atomic)
DEBUG_BY_SIZE(GC_debug_malloc_uncollectable)
DEBUG_BY_SIZE(GC_debug_malloc_atomic_uncollectable)
DEBUG_BY_SIZE(GC_debug_malloc_stubborn)
DEBUG_BY_SIZE(GC_debug_malloc_ignore_off_page)
DEBUG_BY_SIZE(GC_debug_malloc_atomic_ignore_off_page)

#define COPIED_SIZE (object ? strlen(object) + 1 : 0)

/* clang-format off */
ALLOCATOR(void, GC_memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(void, GC_calloc_explicitly_typed, (size_t number, size_t size, GC_descr layout),
          (number, size, layout), number * size)
ALLOCATOR(void, GC_debug_gcj_malloc, (size_t size, void *type, const char *file, int line),
          (size, type, file, line), size)
ALLOCATOR(void, GC_debug_generic_or_special_malloc, (size_t size, int kind, const char *file, int line),
          (size, kind, file, line), size)
ALLOCATOR(char, GC_strdup, (const char *text), (text), COPIED_SIZE)
ALLOCATOR(char, GC_strndup, (const char *text, size_t most), (text, most), COPIED_SIZE)
ALLOCATOR(char, GC_debug_strdup, (const char *text, const char *file, int line),
          (text, file, line), COPIED_SIZE)
ALLOCATOR(char, GC_debug_strndup, (const char *text, size_t most, const char *file, int line),
          (text, most, file, line), COPIED_SIZE)
/* clang-format on */

INTERPOSED int GC_posix_memalign(void **object, size_t alignment, size_t size) {
    bool is_outer = is_outer_call(__func__, CALLER);
    int error = NEXT(GC_posix_memalign)(object, alignment, size);
    if (is_outer) {
        count(error ? NULL : *object, size, CALLER);
    }
    return error;
}

INTERPOSED void GC_free(void *object) {
    tenure_free(collector.heap, object);
    NEXT(GC_free)(object);
}

/* The next functions call GC_free, but past its hook if libgc was linked with -Bsymbolic. */
static void forget(void *object) {
    if (object && collector.heap) {
        tenure_free(collector.heap, collector.base(object));
    }
}

INTERPOSED void GC_debug_free(void *object) {
    forget(object);
    NEXT(GC_debug_free)(object);
}

/* An object that stays in place is a free and a fresh draw too. The old one is forgotten before
 * another thread can get its address, and so goes uncounted if memory has run out. */
#define REALLOCATOR(name, parameters, arguments) \
    INTERPOSED void *name parameters {           \
        if (!is_outer_call(__func__, CALLER)) {  \
            return NEXT(name) arguments;         \
        }                                        \
        forget(old);                             \
        void *object = NEXT(name) arguments;     \
        count(object, size, CALLER);             \
        return object;                           \
    }

/* clang-format off */
REALLOCATOR(GC_realloc, (void *old, size_t size), (old, size))
REALLOCATOR(GC_debug_realloc_replacement, (void *old, size_t size), (old, size))
REALLOCATOR(GC_debug_realloc, (void *old, size_t size, const char *file, int line),
            (old, size, file, line))
/* clang-format on */
