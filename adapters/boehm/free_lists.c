/* A host such as Guile takes a whole list of free objects, and pops them inline. Only the
 * allocation that finds the list empty is seen, and it takes the head. Sampling the heads alone
 * would alias with the host's loops. So each list has a countdown of its own, and is cut just
 * before the object that the sample point falls in, which thereby becomes a head. The cut tail is
 * ordinary garbage. */
#include <pthread.h>
#include <stdlib.h>

#include "adapters/boehm/collector.h"

enum { KINDS = 4, SIZES = 64, MAX_BYTES_IN_A_LIST = 8192 };

static pthread_key_t gaps_key;

static void create_key(void) {
    pthread_key_create(&gaps_key, free);
}

/* One for each thread, kind and size. As thread-local data, they would burden every program. */
static tenure_gap *gap_for(int kind, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    tenure_gap *gaps = pthread_getspecific(gaps_key);
    if (!gaps) {
        uint64_t token = tenure_ignore_begin();
        gaps = calloc(KINDS * SIZES, sizeof *gaps);
        pthread_setspecific(gaps_key, gaps);
        tenure_ignore_end(token);
    }
    return gaps ? &gaps[(size_t)kind % KINDS * SIZES + size / GC_GRANULE_BYTES % SIZES] : NULL;
}

static void count_list(void *head, int kind, const void *caller) {
    size_t size = collector.size(head);
    tenure_gap *gap = gap_for(kind, size);
    tenure_gap_alloc(collector.heap, gap, head, size, caller);
    if (!gap) {
        return;
    }
    /* Every list counts as padded to one size, so that most need no walk. */
    if (gap->bytes >= MAX_BYTES_IN_A_LIST) {
        gap->bytes -= MAX_BYTES_IN_A_LIST;
        return;
    }
    void *last = head;
    for (; GC_NEXT(last) && gap->bytes >= size; last = GC_NEXT(last)) {
        gap->bytes -= size;
    }
    if (!GC_NEXT(last)) {
        *gap = (tenure_gap){0}; /* the point fell in the padding: draw afresh */
    }
    GC_NEXT(last) = NULL;
    GC_reachable_here(head);
}

INTERPOSED void GC_generic_malloc_many(size_t size, int kind, void **list) {
    bool is_outer = is_outer_call(__func__, CALLER);
    NEXT(GC_generic_malloc_many)(size, kind, list);
    if (is_outer && *list) {
        count_list(*list, kind, CALLER);
    }
}

INTERPOSED void *GC_malloc_many(size_t size) {
    bool is_outer = is_outer_call(__func__, CALLER);
    void *list = NEXT(GC_malloc_many)(size);
    if (is_outer && list) {
        count_list(list, GC_I_NORMAL, CALLER);
    }
    return list;
}
