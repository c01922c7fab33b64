/* glibc finds its bytes in use by a walk of every free chunk, with the arena locked. In a
 * fragmented heap that would stall the host, so a walk that gives up early comes first. */
#include "allocators/glibc/usage.h"

#include "allocators/glibc/arenas.h"
#include "platform/libc.h"
#include "platform/os.h"

enum { LINKS_PER_CLOCK_READING = 256, SAFE_LINKING_SHIFT = 12 };

typedef struct timed_walk {
    int64_t deadline_ns;
    size_t links;
    bool is_late;
} timed_walk;

static bool may_go_on(timed_walk *walk) {
    if (!walk->is_late && ++walk->links % LINKS_PER_CLOCK_READING == 0) {
        walk->is_late = os_thread_cpu_ns() > walk->deadline_ns;
    }
    return !walk->is_late;
}

/* Other threads add to these without the lock, but only its holder takes any away. */
static void walk_fast_bins(timed_walk *walk, const fast_bins *bins) {
    for (size_t bin = 0; bins && bin < FAST_BINS; bin++) {
        for (uintptr_t at = bins->heads[bin]; at && may_go_on(walk);) {
            const uintptr_t *link = &((const malloc_chunk *)at)->link;
            at = *link ^ (libc_scrambles_links() ? (uintptr_t)link >> SAFE_LINKING_SHIFT : 0);
        }
    }
}

static void walk_bins(timed_walk *walk, const arena_body *body) {
    for (size_t bin = 0; bin < BINS && !walk->is_late; bin++) {
        uintptr_t end = (uintptr_t)body->bins[bin] - CHUNK_HEADER;
        for (uintptr_t at = body->bins[bin][0]; at != end && may_go_on(walk);) {
            at = ((const malloc_chunk *)at)->link;
        }
    }
}

static bool has_few_free_chunks(int64_t allowed_ns) {
    if (arenas_lock()) {
        return false;
    }
    const arena_head *first = arenas_first();
    timed_walk walk = {os_thread_cpu_ns() + allowed_ns, .is_late = !first};
    for (const arena_head *each = first; !walk.is_late;) {
        walk_fast_bins(&walk, arena_fast_bins(each));
        walk_bins(&walk, arena_body_of(each));
        if ((each = arena_body_of(each)->next) == first) {
            break;
        }
    }
    arenas_unlock();
    return !walk.is_late;
}

uint64_t glibc_used_bytes(bool is_in_hook, int64_t allowed_ns) {
    (void)is_in_hook; /* this malloc calls no hook */
    if (!newer_heap_figures || !has_few_free_chunks(allowed_ns)) {
        return 0;
    }
    heap_figures figures = newer_heap_figures();
    return figures.used_in_arenas + figures.mapped;
}
