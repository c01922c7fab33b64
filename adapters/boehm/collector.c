/* Finding libgc, and following its collections. */
#include "adapters/boehm/collector.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <tenure_boehm.h>
#include <tenure_host.h>

#include "adapters/boehm/tracer.h"

#define LIBGC "libgc.so.1"

collector_state collector;

static GC_on_collection_event_proc _Atomic hosts_hook;
static __typeof__(GC_is_marked) *is_marked;
static __typeof__(GC_get_prof_stats_unsafe) *get_statistics;

/* Where to look when libgc is not among the program's own libraries. */
static void *_Atomic home;

static void *find_in(void *module, const char *name) {
    void *found = module ? dlsym(module, name) : NULL;
    return share_a_module(&collector, found) ? NULL : found;
}

void *find_in_libgc(const char *name, const void *caller) {
    int saved_errno = errno;
    uint64_t token = tenure_ignore_begin();
    void *found = dlsym(RTLD_NEXT, name);
    found = found ? found : find_in(home, name);
    Dl_info plugin = {0};
    if (!found && caller && dladdr(caller, &plugin)) { /* it may have a collector of its own */
        void *module = dlopen(plugin.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        found = find_in(module, name);
        home = found ? module : home;
    }
    if (!found && caller) { /* the linker leaves libgc out if we define all that is used */
        home = dlopen(LIBGC, RTLD_LAZY);
        found = find_in(home, name);
    }
    tenure_ignore_end(token);
    errno = saved_errno;
    return found;
}

enum { BLOCK_SIZE = 4096, REMEMBERED_BLOCKS = 128 };

/* Empty blocks are released by now, and GC_is_marked does not check its argument. Samples share
 * blocks, so one check serves many. */
static void *fate_of(void *context, void *object) {
    uintptr_t block = (uintptr_t)object / BLOCK_SIZE;
    uintptr_t *in_use = (uintptr_t *)context + block % REMEMBERED_BLOCKS;
    if (*in_use != block && collector.base(object) != object) {
        return NULL;
    }
    *in_use = block;
    return is_marked(object) ? object : NULL;
}

static void note_usage(void) {
    struct GC_prof_stats_s statistics;
    get_statistics(&statistics, sizeof statistics);
    tenure_heap_set_usage(collector.heap, statistics.heapsize_full - statistics.free_bytes_full,
                          statistics.heapsize_full - statistics.unmapped_bytes);
}

/* This runs under libgc's lock. Finalization marks once more after the world has restarted, so
 * death is known only at the end of the reclaim phase. */
static void on_collection_event(GC_EventType event) {
    if (event == GC_EVENT_MARK_END) {
        tenure_collection_begins(collector.heap);
    } else if (event == GC_EVENT_RECLAIM_END) {
        tenure_sweep(collector.heap, fate_of, (uintptr_t[REMEMBERED_BLOCKS]){0});
        note_usage();
    }
    tracer_note_event(event);
    GC_on_collection_event_proc chained = hosts_hook;
    if (chained) {
        chained(event);
    }
}

/* tenure's buffers hold samples' addresses, which would keep those objects alive. In the static
 * library they lie among the host's own data, which must stay a root. */
static void hide_recorder_from_collector(void) {
    Dl_info place = {0};
    address_range recorder = module_range_at(tenure_last_error());
    if (dladdr(tenure_last_error(), &place) &&
        strcmp(basename(place.dli_fname), "libtenure.so.0") == 0) {
        HELPER(GC_exclude_static_roots)
        ((void *)recorder.start, (void *)recorder.end);
    }
}

static void set_up(void) {
    collector.base = HELPER(GC_base);
    collector.size = HELPER(GC_size);
    is_marked = HELPER(GC_is_marked);
    /* A libgc without threads has no lock, and so only the second. */
    get_statistics = HELPER(GC_get_prof_stats_unsafe) ?: HELPER(GC_get_prof_stats);
    collector.adapter = module_range_at(&collector);
    /* Until it has proved to be a libgc that we know, every call is passed on as an inner one. */
    collector.libgc = (address_range){0, UINTPTR_MAX};
    if (collector.base && collector.size && is_marked && get_statistics &&
        HELPER(GC_set_on_collection_event)) {
        tenure_heap_options how = TENURE_HEAP_OPTIONS_INIT;
        how.collected = true;
        how.never_moves = true;
        collector.heap = tenure_heap_open("boehm", &how);
        tenure_heap_note_costly_gaps(collector.heap); /* each cuts a free list */
        collector.libgc = module_range_at(collector.base);
        if (share_a_module(collector.base, HELPER(GC_malloc)) &&
            share_a_module(collector.base, HELPER(GC_malloc_atomic))) {
            collector.malloc_kind = HELPER(GC_malloc_kind);
        }
        HELPER(GC_set_on_collection_event)(on_collection_event);
        hide_recorder_from_collector();
        set_up_tracer();
    }
    collector.is_set_up = true;
}

bool set_up_unless_inner(const char *called, const void *caller) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (share_a_module(&collector, caller) ||
        share_a_module(find_in_libgc(called, caller), caller)) {
        return false;
    }
    pthread_once(&once, set_up);
    return !range_contains(collector.libgc, (uintptr_t)caller);
}

/* libgc has one hook, which the host may want too. */

INTERPOSED void GC_set_on_collection_event(GC_on_collection_event_proc hook) {
    set_up_unless_inner(__func__, CALLER);
    hosts_hook = hook;
}

INTERPOSED GC_on_collection_event_proc GC_get_on_collection_event(void) {
    return hosts_hook;
}

tenure_status tenure_boehm_start(const tenure_options *options) {
    /* No program takes this one's address, so the look-up finds its real home. */
    if (!share_a_module(&collector, dlsym(RTLD_DEFAULT, "GC_generic_malloc_many"))) {
        return TENURE_BAD_HEAP;
    }
    return tenure_start(options);
}
