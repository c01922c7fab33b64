/* A hook on every free would cost as much again as the one on allocations. So a sampled block is
 * enlarged until pymalloc gets it from malloc, and the hook of libc's free then sees it go. Only
 * where that cannot work are frees hooked here. */
#include "adapters/python/allocator.h"

#include <string.h>

#include "adapters/python/inspection.h"
#include "adapters/uncounted.h"

#define CALLER __builtin_return_address(0)

/* The two domains have the same functions. Each keeps its own context, which the hooks pass on. */
static py_allocator inner;

/* Up to this size the inner allocator does not call malloc, which would count the block again. */
static size_t largest_pooled;

/* The GIL guards these. Interpreters that have a GIL each can only miscount a few bytes. */
static tenure_gap gap;
static size_t quick_bytes; /* the gap's, which are here unless a sample awaits its inspection */

static inline bool counts_quickly(size_t size) {
    size_t left = __atomic_load_n(&quick_bytes, __ATOMIC_RELAXED);
    if (__builtin_expect(size > left || size > largest_pooled, 0)) {
        return false;
    }
    __atomic_store_n(&quick_bytes, left - size, __ATOMIC_RELAXED);
    return true;
}

/* Returns whether the block is sampled. */
static bool count(const void *block, size_t size, const void *caller) {
    size_t left = __atomic_load_n(&quick_bytes, __ATOMIC_RELAXED);
    if (size <= left) {
        quick_bytes = left - size;
        return false;
    }
    tenure_gap own = gap;
    own.bytes += left;
    bool awaits_inspection = inspect_latest_sample();
    bool is_sampled = tenure_gap_alloc(python.heap, &own, block, size, caller);
    if (!python.modules) {
        note_module_table();
    }
    left = is_sampled || awaits_inspection ? 0 : own.bytes;
    own.bytes -= left;
    gap = own;
    quick_bytes = left;
    return is_sampled;
}

static size_t size_for_sample(size_t size) {
    return size > largest_pooled ? size : largest_pooled + 1;
}

/* The sample is taken while the block is still in its pool. That tells tenure which mappings are
 * pools, and so must not count a second time. */
static void *count_new_block(void *context, void *block, size_t size, const void *caller) {
    if (!count(block, size, caller)) {
        return block;
    }
    if (size <= largest_pooled) {
        void *enlarged = UNCOUNTED(inner.realloc(context, block, size_for_sample(size)));
        tenure_move(python.heap, block, enlarged);
        if (!enlarged) {
            return block;
        }
        block = enlarged;
    }
    /* An earlier object's header would give it that one's type, and old pointers hide the lost. */
    size_t room = size_for_sample(size);
    memset(block, 0, room <= LARGEST_POOLED_BLOCK ? room : LARGEST_POOLED_BLOCK + 1);
    await_inspection(block, size);
    return block;
}

/* A hook ends in a jump to one of these, which so has the hook's return address. */
__attribute__((noinline)) static void *allocate_slowly(void *context, size_t size) {
    return count_new_block(context, UNCOUNTED(inner.malloc(context, size)), size, CALLER);
}

__attribute__((noinline)) static void *allocate_zeroed_slowly(void *context, size_t items,
                                                              size_t size) {
    return count_new_block(context, UNCOUNTED(inner.calloc(context, items, size)), items * size,
                           CALLER);
}

static void *allocate(void *context, size_t size) {
    return counts_quickly(size) ? inner.malloc(context, size) : allocate_slowly(context, size);
}

/* Python has checked that the product does not overflow. */
static void *allocate_zeroed(void *context, size_t items, size_t size) {
    return counts_quickly(items * size) ? inner.calloc(context, items, size)
                                        : allocate_zeroed_slowly(context, items, size);
}

void note_python_free(const void *block) {
    inspect_before_free(block);
    tenure_record_free(python.heap, block);
}

/* The sample is taken first, since that can start a search, and the block's owner still points at
 * the old place. It waits at an odd address, which a reader knows for no block's. */
static void *reallocate(void *context, void *old, size_t size) {
    if (!old) {
        return allocate(context, size);
    }
    if (tenure_maybe_sampled(old)) {
        note_python_free(old);
    }
    const char *waiting_place = (const char *)old + 1;
    if (!count(waiting_place, size, CALLER)) {
        return UNCOUNTED(inner.realloc(context, old, size));
    }
    void *block = UNCOUNTED(inner.realloc(context, old, size_for_sample(size)));
    tenure_move(python.heap, waiting_place, block);
    await_inspection(block, size);
    return block;
}

static void release(void *context, void *block) {
    if (block && tenure_maybe_sampled(block)) {
        note_python_free(block);
    }
    inner.free(context, block);
}

/* It does not if the program has an allocator linked in. */
static bool raw_domain_reaches_hooks(void) {
    py_allocator raw;
    python.get_allocator(DOMAIN_RAW, &raw);
    return REACHES_HOOKS(raw.free(raw.context, raw.malloc(raw.context, 1)));
}

void draw_gap_anew(void) {
    gap = (tenure_gap){0};
    quick_bytes = 0;
    forget_inspections();
}

static bool is_hooked(void) {
    py_allocator current;
    python.get_allocator(DOMAIN_OBJECTS, &current);
    return current.malloc == allocate;
}

/* Since the contexts stay, a thread that meets half of the change still makes a sound call. */
static void set_functions(py_allocator functions) {
    for (py_domain domain = DOMAIN_BUFFERS; domain <= DOMAIN_OBJECTS; domain++) {
        py_allocator current;
        python.get_allocator(domain, &current);
        functions.context = current.context;
        python.set_allocator(domain, &functions);
    }
}

const char *hook_allocator(void) {
    if (is_hooked()) {
        return NULL;
    }
    /* A hook underneath would take ours away with its own. */
    const char *name = python.allocator_name();
    if (!name) {
        return "its allocator had been replaced or hooked already, as tracemalloc does";
    }
    bool is_pymalloc = strcmp(name, "pymalloc") == 0;
    bool hooks_frees = !(is_pymalloc || strcmp(name, "malloc") == 0) || !raw_domain_reaches_hooks();
    largest_pooled = is_pymalloc && !hooks_frees ? LARGEST_POOLED_BLOCK : 0;
    draw_gap_anew();
    python.get_allocator(DOMAIN_OBJECTS, &inner);
    set_functions((py_allocator){NULL, allocate, allocate_zeroed, reallocate,
                                 hooks_frees ? release : inner.free});
    return NULL;
}

void unhook_allocator(void) {
    if (is_hooked()) {
        set_functions(inner);
    }
}

void refuse_allocations(void) {
    inner = (py_allocator){0}; /* a call then faults, and the tracer goes on to the next object */
}
