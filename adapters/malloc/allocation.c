/* The C allocation functions, on top of whichever allocator comes next in the program. A call that
 * is not sampled ends in a jump to that allocator. */
#include <errno.h>

#include "adapters/malloc/hooks.h"
#include "adapters/python/adapter.h"
#include "adapters/uncounted.h"

tenure_heap *malloc_heap;

/* clang-format off */
#define STAND_INS(X) \
    X(void, free, (void *block), (block)) \
    X(void *, realloc, (void *block, size_t size), (block, size)) \
    X(void *, memalign, (size_t alignment, size_t size), (alignment, size)) \
    X(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size)) \
    X(int, posix_memalign, (void **block, size_t alignment, size_t size), (block, alignment, size)) \
    X(void *, valloc, (size_t size), (size)) \
    X(void *, pvalloc, (size_t size), (size)) \
    X(size_t, malloc_usable_size, (void *block), (block)) \
    X(void *, malloc, (size_t size), (size))
/* clang-format on */

/* These pointers start at a stub that sets the adapter up, so that no later call has to check. */
#define DEFINE_STAND_IN(type, name, parameters, arguments) \
    static type first_##name parameters {                  \
        set_up_adapter();                                  \
        return next.name arguments;                        \
    }
#define POINT_AT_STAND_IN(type, name, parameters, arguments) .name = first_##name,

STAND_INS(DEFINE_STAND_IN)

static _Atomic int look_ups_under_way;

/* Before glibc 2.34, dlsym calls calloc, and does without if that fails. */
static void *first_calloc(size_t count, size_t size) {
    if (look_ups_under_way > 0) {
        return NULL;
    }
    set_up_adapter();
    return next.calloc(count, size);
}

next_functions next = {.calloc = first_calloc, STAND_INS(POINT_AT_STAND_IN)};

static int fail_as_missing(void) {
    errno = ENOSYS;
    return -1;
}

bool was_loaded_late(void) {
    return libc_comes_before(&next);
}

void *look_up_next(const char *name) {
    if (!was_loaded_late()) {
        return dlsym(RTLD_NEXT, name);
    }
    void *found = libc_function_in_force(name);
    return share_a_module(&next, found) ? NULL : found;
}

void *find_next(const char *name) {
    look_ups_under_way++;
    void *found = look_up_next(name);
    look_ups_under_way--;
    return found ? found : (void *)fail_as_missing;
}

static void *reallocate_nothing(size_t size) {
    return next.realloc(NULL, size);
}

/* Interpreters allocate by realloc(NULL), which in libc is slower than its malloc, so that is
 * called instead. Another allocator's malloc may itself call realloc. */
static void *(*allocate_for_realloc)(size_t) = reallocate_nothing;

/* Empty when that is libc, whose own calls of malloc must be counted. */
static address_range allocator_code;

void note_next_allocator(void) {
    if (!share_a_module(next.malloc, libc_own_address())) {
        allocator_code = module_range_at(next.malloc);
    } else if (share_a_module(next.malloc, next.realloc)) {
        allocate_for_realloc = next.malloc;
    }
}

bool is_in_allocator(const void *address) {
    return range_contains(allocator_code, (uintptr_t)address);
}

/* Some allocators build calloc and realloc on malloc, which must not count the block again. */
void *recorded(void *block, size_t size, const void *caller) {
    tenure_record_alloc(malloc_heap, is_in_allocator(caller) ? NULL : block, size, caller);
    python_poll();
    return block;
}

/* A hook ends in a jump to one of these, which so has the hook's return address. On aarch64, asking
 * for that in the hook would give the fast path a frame. */
#define SLOW_PATH __attribute__((noinline, cold)) static

/* The function comes by its address, so that the fast path need not load it. */
SLOW_PATH void *allocate_by_size(size_t size, void *(*const *function)(size_t), size_t counted) {
    return recorded(UNCOUNTED((*function)(size)), counted, CALLER);
}

SLOW_PATH void *allocate_by_pair(size_t first, size_t second,
                                 void *(*const *function)(size_t, size_t), size_t counted) {
    return recorded(UNCOUNTED((*function)(first, second)), counted, CALLER);
}

/* NULL shares its bit of the filter with any mapping at a multiple of 16 MiB. */
SLOW_PATH void free_if_sampled(void *block) {
    if (block) {
        tenure_record_free(malloc_heap, block);
        python_note_free(block);
    }
    next.free(block);
}

/* The old block's sample waits at an address on this stack, since its own can be reused the moment
 * realloc succeeds. If realloc fails, it goes back. That address is odd, so that a reader knows it
 * for no block's. */
SLOW_PATH void *reallocate(void *old, size_t size, bool is_due) {
    uint16_t room = 0;
    const char *waiting_place = (const char *)&room + 1;
    tenure_move(malloc_heap, old, waiting_place);
    void *block = UNCOUNTED(next.realloc(old, size));
    if (!block && size > 0) {
        tenure_move(malloc_heap, waiting_place, old);
    } else {
        tenure_free(malloc_heap, waiting_place);
    }
    return is_due ? recorded(block, size, CALLER) : block;
}

INTERPOSED void *malloc(size_t size) {
    return tenure_sample_due(size) ? allocate_by_size(size, &next.malloc, size) : next.malloc(size);
}

INTERPOSED void free(void *block) {
    if (tenure_maybe_sampled(block)) {
        free_if_sampled(block);
    } else {
        next.free(block);
    }
}

/* A product that overflows is counted wrongly, but its allocation fails. */
INTERPOSED void *calloc(size_t count, size_t size) {
    return tenure_sample_due(count * size)
               ? allocate_by_pair(count, size, &next.calloc, count * size)
               : next.calloc(count, size);
}

INTERPOSED void *realloc(void *old, size_t size) {
    if (!old) {
        return tenure_sample_due(size) ? allocate_by_size(size, &allocate_for_realloc, size)
                                       : allocate_for_realloc(size);
    }
    if (tenure_sample_due(size)) {
        return reallocate(old, size, true);
    }
    return tenure_maybe_sampled(old) ? reallocate(old, size, false) : next.realloc(old, size);
}

/* Not forwarded: glibc's calls realloc, which would count the block again. */
INTERPOSED void *reallocarray(void *old, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total)) {
        errno = ENOMEM;
        return NULL;
    }
    return realloc(old, total);
}

INTERPOSED void *memalign(size_t alignment, size_t size) {
    return tenure_sample_due(size) ? allocate_by_pair(alignment, size, &next.memalign, size)
                                   : next.memalign(alignment, size);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
    return tenure_sample_due(size) ? allocate_by_pair(alignment, size, &next.aligned_alloc, size)
                                   : next.aligned_alloc(alignment, size);
}

INTERPOSED int posix_memalign(void **block, size_t alignment, size_t size) {
    if (!tenure_sample_due(size)) {
        return next.posix_memalign(block, alignment, size);
    }
    int error = UNCOUNTED(next.posix_memalign(block, alignment, size));
    recorded(error ? NULL : *block, size, CALLER);
    return error;
}

INTERPOSED void *valloc(size_t size) {
    return tenure_sample_due(size) ? allocate_by_size(size, &next.valloc, size) : next.valloc(size);
}

INTERPOSED void *pvalloc(size_t size) {
    size_t page = (size_t)getpagesize();
    size_t whole_pages = (size + page - 1) / page * page;
    return tenure_sample_due(whole_pages) ? allocate_by_size(size, &next.pvalloc, whole_pages)
                                          : next.pvalloc(size);
}

/* A program that asks may use all of it, and counts it so in its own statistics, as Redis does. */
INTERPOSED size_t malloc_usable_size(void *block) {
    if (!tenure_maybe_sampled(block)) {
        return next.malloc_usable_size(block);
    }
    size_t size = next.malloc_usable_size(block);
    tenure_round_up(malloc_heap, block, size);
    return size;
}
