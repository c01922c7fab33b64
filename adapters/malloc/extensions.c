/* The functions that only some allocators have. Programs test for these names to learn which
 * allocator they run on, so this library must not define them. It redirects the ones that exist. */
#include <wchar.h>

#include "adapters/malloc/hooks.h"

/* All arguments are passed in registers, so one type fits every function. */
typedef size_t extension(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f);

/* A block of a heap or an arena of the program's own is not counted, since it may go with that. */
#define UNLESS_IN_OWN_ARENA(flags) ((unsigned)(flags) >> 20 ? 0 : result)

#define TEXT_BYTES (strlen((const char *)result) + 1)
#define WIDE_TEXT_BYTES ((wcslen((const wchar_t *)result) + 1) * sizeof(wchar_t))
#define STORED_AT(place) ((int)result == 0 ? *(size_t *)(place) : 0)

/* A name, the block that it frees, the block that it returns, and the size of that. */
#define FREE(X, name) X(name, a, 0, 0)
#define NEW(X, name, bytes) X(name, 0, result, bytes)
#define RESIZE(X, name, bytes) X(name, a, result, bytes)
#define MOVE_TO_HEAP(X, name) X(name, b, 0, 0)

/* clang-format off */
#define SIZED_FREES(X) FREE(X, free_sized) FREE(X, free_aligned_sized)

/* libc's forms of these call malloc and free. */
#define COMMON(X) \
    FREE(X, cfree) FREE(X, vfree) RESIZE(X, reallocf, b) \
    X(reallocarr, a ? *(size_t *)a : 0, STORED_AT(a), b * c) \
    NEW(X, strdup, TEXT_BYTES) NEW(X, strndup, TEXT_BYTES) NEW(X, wcsdup, WIDE_TEXT_BYTES)

#define JEMALLOC(X) \
    FREE(X, dallocx) FREE(X, sdallocx) X(mallocx, 0, UNLESS_IN_OWN_ARENA(b), a) \
    X(rallocx, a, UNLESS_IN_OWN_ARENA(c), b) X(xallocx, a, (unsigned)d >> 20 ? 0 : a, result)

#define TCMALLOC(X) \
    FREE(X, tc_free) FREE(X, tc_cfree) FREE(X, tc_free_sized) FREE(X, tc_free_aligned_sized) \
    TCMALLOC_DELETES(X, tc_delete) TCMALLOC_DELETES(X, tc_deletearray) \
    TCMALLOC_NEWS(X, tc_new) TCMALLOC_NEWS(X, tc_newarray) \
    NEW(X, tc_malloc, a) NEW(X, tc_malloc_skip_new_handler, a) NEW(X, tc_calloc, a * b) \
    NEW(X, tc_memalign, b) NEW(X, tc_valloc, a) NEW(X, tc_pvalloc, a) RESIZE(X, tc_realloc, b) \
    X(tc_posix_memalign, 0, STORED_AT(a), c)
#define TCMALLOC_DELETES(X, name) \
    FREE(X, name) FREE(X, name##_nothrow) FREE(X, name##_sized) FREE(X, name##_aligned) \
    FREE(X, name##_aligned_nothrow) FREE(X, name##_sized_aligned)
#define TCMALLOC_NEWS(X, name) \
    NEW(X, name, a) NEW(X, name##_nothrow, a) NEW(X, name##_aligned, a) \
    NEW(X, name##_aligned_nothrow, a)

#define MIMALLOC(X) \
    FREE(X, mi_free) FREE(X, mi_cfree) FREE(X, mi_ufree) FREE(X, mi_free_small) \
    FREE(X, mi_free_small_local) FREE(X, mi_free_small_nonnull) \
    FREE(X, mi_free_small_local_nonnull) \
    FREE(X, mi_free_size) FREE(X, mi_free_aligned) FREE(X, mi_free_size_aligned) \
    ALSO_ALIGNED(NEW, X, mi_malloc, a) ALSO_ALIGNED(NEW, X, mi_zalloc, a) \
    ALSO_ALIGNED(NEW, X, mi_calloc, a * b) NEW(X, mi_mallocn, a * b) NEW(X, mi_malloc_small, a) \
    NEW(X, mi_zalloc_small, a) NEW(X, mi_memalign, b) NEW(X, mi_aligned_alloc, b) \
    NEW(X, mi_valloc, a) NEW(X, mi_pvalloc, a) X(mi_posix_memalign, 0, STORED_AT(a), c) \
    NEW(X, mi_umalloc, a) NEW(X, mi_umalloc_small, a) NEW(X, mi_umalloc_aligned, a) \
    NEW(X, mi_uzalloc_small, a) NEW(X, mi_uzalloc_aligned, a) NEW(X, mi_ucalloc, a * b) \
    NEW(X, mi_strdup, TEXT_BYTES) NEW(X, mi_strndup, TEXT_BYTES) \
    NEW(X, mi_wcsdup, WIDE_TEXT_BYTES) NEW(X, mi_new, a) NEW(X, mi_new_nothrow, a) \
    NEW(X, mi_new_aligned, a) NEW(X, mi_new_aligned_nothrow, a) NEW(X, mi_new_n, a * b) \
    ALSO_ALIGNED(RESIZE, X, mi_realloc, b) ALSO_ALIGNED(RESIZE, X, mi_rezalloc, b) \
    ALSO_ALIGNED(RESIZE, X, mi_recalloc, b * c) RESIZE(X, mi_reallocf, b) \
    RESIZE(X, mi_urealloc, b) RESIZE(X, mi_reallocn, b * c) RESIZE(X, mi_reallocarray, b * c) \
    RESIZE(X, mi_aligned_recalloc, b * c) RESIZE(X, mi_aligned_offset_recalloc, b * c) \
    RESIZE(X, mi_new_realloc, b) RESIZE(X, mi_new_reallocn, b * c) \
    X(mi_reallocarr, a ? *(size_t *)a : 0, STORED_AT(a), b * c) \
    ALSO_ALIGNED(MOVE_TO_HEAP, X, mi_heap_realloc) ALSO_ALIGNED(MOVE_TO_HEAP, X, mi_heap_rezalloc) \
    ALSO_ALIGNED(MOVE_TO_HEAP, X, mi_heap_recalloc) MOVE_TO_HEAP(X, mi_heap_reallocn) \
    MOVE_TO_HEAP(X, mi_heap_reallocf) MOVE_TO_HEAP(X, mi_theap_realloc) \
    MOVE_TO_HEAP(X, mi_theap_rezalloc)
#define ALSO_ALIGNED(FORM, X, name, ...) \
    FORM(X, name, ##__VA_ARGS__) FORM(X, name##_aligned, ##__VA_ARGS__) \
    FORM(X, name##_aligned_at, ##__VA_ARGS__)

#define OF_OTHER_ALLOCATORS(X) COMMON(X) JEMALLOC(X) TCMALLOC(X) MIMALLOC(X)
/* clang-format on */

/* The old block is forgotten before another thread can get its address. If the call then fails for
 * want of memory, that block goes uncounted. */
#define DEFINE_HOOK(name, freed, made, bytes)                                                  \
    static extension *next_##name;                                                             \
    static size_t counted_##name(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f) { \
        const void *old = (const void *)(freed);                                               \
        if (old && tenure_maybe_sampled(old)) {                                                \
            tenure_record_free(malloc_heap, old);                                              \
        }                                                                                      \
        size_t result = next_##name(a, b, c, d, e, f);                                         \
        void *block = (void *)(made);                                                          \
        size_t size = block ? (bytes) : 0;                                                     \
        if (block && tenure_sample_due(size)) {                                                \
            recorded(block, size, CALLER);                                                     \
        }                                                                                      \
        return result;                                                                         \
    }

SIZED_FREES(DEFINE_HOOK)
OF_OTHER_ALLOCATORS(DEFINE_HOOK)

typedef struct extension_hook {
    const char *name;
    extension *hook, **next;
    bool is_for_libc_too;
} extension_hook;

#define FOR_ANY(name, ...) {#name, counted_##name, &next_##name, true},
#define FOR_OTHERS(name, ...) {#name, counted_##name, &next_##name, false},

static const extension_hook hooks[] = {SIZED_FREES(FOR_ANY) OF_OTHER_ALLOCATORS(FOR_OTHERS)};

enum { HOOKS = sizeof hooks / sizeof *hooks };

static redirection changes[HOOKS];
static size_t count;

void hook_allocator_extensions(void) {
    for (const extension_hook *each = hooks; each < hooks + HOOKS; each++) {
        void *found = each->is_for_libc_too || is_in_allocator(next.malloc)
                          ? libc_exported_function(next.malloc, each->name)
                          : NULL;
        if (found) {
            *each->next = found;
            changes[count++] = (redirection){each->name, found, each->hook};
        }
    }
    libc_redirect_callers(changes, count);
}

void unhook_allocator_extensions(void) {
    libc_undo_redirections(changes, count);
    count = 0;
}
