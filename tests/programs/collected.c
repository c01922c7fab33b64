/* Programs on Boehm's collector, compiled by its test. Usage: collected NAME */
#define GC_THREADS
#include <gc/gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef LINKS_TENURE
#include <tenure_boehm.h>
#endif

#define SITE __attribute__((noipa)) static void

void *kept[8000];
void *sessions[2];
void *volatile garbage;
static size_t kept_count;

/* One leak of 16 MB, a cache of 32 MB, and 640 MB of garbage, on two threads. */

SITE open_session(size_t thread) {
    void **session = GC_MALLOC(800);
    *session = sessions[thread];
    sessions[thread] = session;
}

SITE cache_page(size_t slot) {
    kept[slot] = GC_MALLOC_ATOMIC(4000);
}

SITE format_reply(void) {
    for (int i = 0; i < 32; i++) {
        garbage = GC_MALLOC(1000);
    }
}

static void *serve(void *thread) {
    for (size_t request = 0; request < 10000; request++) {
        open_session((size_t)thread);
        for (size_t i = 0; i < 4; i++) {
            cache_page((size_t)thread * 4000 + (4 * request + i) % 4000);
        }
        format_reply();
        if (request % 50 == 0) {
            usleep(10000);
        }
    }
    return NULL;
}

static void service(void) {
    pthread_t other;
    pthread_create(&other, NULL, serve, (void *)1);
    serve(NULL);
    pthread_join(other, NULL);
}

/* Each keeps 10 objects of 1,000 bytes. */

static char text[1000];
static void *gcj_type[2];
static GC_descr layout;

static void finalize(void *object, void *data) {}

static const struct GC_finalizer_closure closure = {finalize, NULL};

static void *aligned_by_posix(void) {
    void *object = NULL;
    return GC_posix_memalign(&object, 64, 1000) == 0 ? object : NULL;
}

#define ENTRY_POINTS(X)                                                                \
    X(malloc, GC_malloc(1000))                                                         \
    X(atomic, GC_malloc_atomic(1000))                                                  \
    X(uncollectable, GC_malloc_uncollectable(1000))                                    \
    X(atomic_uncollectable, GC_malloc_atomic_uncollectable(1000))                      \
    X(off_page, GC_malloc_ignore_off_page(1000))                                       \
    X(atomic_off_page, GC_malloc_atomic_ignore_off_page(1000))                         \
    X(kind, GC_malloc_kind(1000, GC_I_NORMAL))                                         \
    X(generic, GC_generic_malloc(1000, GC_I_PTRFREE))                                  \
    X(special, GC_generic_or_special_malloc(1000, GC_I_NORMAL))                        \
    X(typed, GC_malloc_explicitly_typed(1000, layout))                                 \
    X(typed_array, GC_calloc_explicitly_typed(10, 100, layout))                        \
    X(gcj, GC_gcj_malloc(1000, gcj_type))                                              \
    X(finalized, GC_finalized_malloc(1000, &closure))                                  \
    X(memalign, GC_memalign(256, 1000))                                                \
    X(posix_memalign, aligned_by_posix())                                              \
    X(strdup, GC_strdup(text))                                                         \
    X(strndup, GC_strndup(text, 5000))                                                 \
    X(moving_realloc, GC_realloc(GC_malloc(16), 1000))                                 \
    X(realloc_in_place, GC_realloc(GC_malloc(1001), 1000))                             \
    X(debug, GC_debug_malloc(1000, GC_EXTRAS))                                         \
    X(debug_realloc, GC_debug_realloc(GC_debug_malloc(9, GC_EXTRAS), 1000, GC_EXTRAS)) \
    X(after_free, (GC_free(GC_malloc_uncollectable(500)), GC_malloc(1000)))

#define DEFINE_SITE(name, allocation)        \
    SITE by_##name(void) {                   \
        for (int i = 0; i < 10; i++) {       \
            kept[kept_count++] = allocation; \
        }                                    \
    }
#define CALL_SITE(name, allocation) by_##name();

ENTRY_POINTS(DEFINE_SITE)

static void entry_points(void) {
    GC_word pointers = 1;
    layout = GC_make_descriptor(&pointers, 1);
    memset(text, 'x', sizeof text - 1);
    GC_init_gcj_malloc(0, NULL);
    GC_init_finalized_malloc();
    ENTRY_POINTS(CALL_SITE)
}

/* Two functions that pop one free list, 1 to 3, in a cycle that divides a list's length. */

static void *free_list;

#define POP_AND_KEEP()                                       \
    if (!free_list) {                                        \
        GC_generic_malloc_many(32, GC_I_NORMAL, &free_list); \
    }                                                        \
    void **object = free_list;                               \
    free_list = *object;                                     \
    *object = sessions[0];                                   \
    sessions[0] = object

SITE pop_rarely(void) {
    POP_AND_KEEP();
}

SITE pop_often(void) {
    POP_AND_KEEP();
}

static void free_lists(void) {
    for (int i = 0; i < 250000; i++) {
        pop_rarely();
        pop_often();
        pop_often();
        pop_often();
    }
}

/* A finalizer that allocates, a long jump out of an allocation, and the host's own hook. */

static int collections;
static jmp_buf escape;

SITE allocate_in_finalizer(void *object, void *data) {
    kept[kept_count++] = GC_MALLOC(1000);
}

SITE make_finalizable(void) {
    for (int i = 0; i < 100; i++) {
        GC_register_finalizer(GC_MALLOC(2000), allocate_in_finalizer, NULL, NULL, NULL);
    }
}

static void count_collection(GC_EventType event) {
    collections += event == GC_EVENT_END;
}

static void *jump_out(size_t size) {
    longjmp(escape, 1);
}

static void hooks(void) {
    GC_set_on_collection_event(count_collection);
    GC_set_oom_fn(jump_out);
    GC_set_warn_proc(GC_ignore_warn_proc);
    if (setjmp(escape) == 0) {
        garbage = GC_MALLOC_ATOMIC((size_t)1 << 60);
    }
    make_finalizable();
    GC_gcollect();
    GC_gcollect();
    printf("%zu %d\n", 1000 * kept_count,
           collections >= 2 && GC_get_on_collection_event() == count_collection);
}

/* One object for each kind of root */

#define STORE(name)                    \
    SITE name(void *volatile *place) { \
        *place = GC_MALLOC(100);       \
    }

STORE(on_stack)
STORE(in_added_range)
STORE(behind_uncollectable)
STORE(marked_by_procedure)
STORE(behind_atomic)

static void **outside;

static struct GC_ms_entry *mark_outside(GC_word *object, struct GC_ms_entry *top,
                                        struct GC_ms_entry *limit, GC_word unused) {
    return GC_MARK_AND_PUSH(outside[1], top, limit, NULL);
}

SITE fill_roots(void) {
    outside = calloc(2, sizeof *outside);
    GC_add_roots(outside, outside + 1);
    in_added_range(outside);
    behind_uncollectable(GC_MALLOC_UNCOLLECTABLE(8));
    unsigned kind =
        GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark_outside), 0), 0, 1);
    kept[0] = GC_generic_malloc(16, (int)kind);
    marked_by_procedure(outside + 1);
    behind_atomic(kept + 1);
    GC_gcollect();
    void **atomic = GC_MALLOC_ATOMIC(8);
    *atomic = kept[1];
    kept[1] = atomic;
}

static void roots(void) {
    void *volatile local = NULL;
    on_stack(&local);
    fill_roots();
    exit(0);
}

/* Each object that realloc frees makes room for one that stays. */

SITE outgrown(void) {
    garbage = GC_MALLOC(3000);
}

SITE successor(void) {
    kept[kept_count++] = GC_MALLOC(3000);
}

static void reallocations(void) {
    for (int i = 0; i < 2000; i++) {
        outgrown();
        garbage = GC_REALLOC(garbage, 9000);
        successor();
    }
}

int main(int argc, char **argv) {
    GC_INIT();
#ifdef LINKS_TENURE
    if (tenure_boehm_start(NULL) != TENURE_OK) {
        return 3;
    }
#endif
    const char *name = argv[1];
    (strcmp(name, "service") == 0         ? service
     : strcmp(name, "entry-points") == 0  ? entry_points
     : strcmp(name, "reallocations") == 0 ? reallocations
     : strcmp(name, "roots") == 0         ? roots
     : strcmp(name, "free-lists") == 0    ? free_lists
                                          : hooks)();
    GC_gcollect();
    return 0;
}
