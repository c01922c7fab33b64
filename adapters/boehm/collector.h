/* The program's libgc, which is found when it is first called, and is never linked. */
#pragma once

#include <tenure.h>

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>

#include "platform/libc.h"

#define INTERPOSED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define CALLER __builtin_return_address(0)

typedef struct collector_state {
    _Atomic bool is_set_up;
    address_range libgc, adapter;
    tenure_heap *heap;
    __typeof__(GC_base) *base;
    __typeof__(GC_size) *size;
    __typeof__(GC_malloc_kind) *malloc_kind; /* NULL unless GC_malloc is known to be just that */
} collector_state;

extern HIDDEN collector_state collector;

/* The function that `caller` would have reached without this library. */
void *find_in_libgc(const char *name, const void *caller);

#define HELPER(name) ((__typeof__(name) *)find_in_libgc(#name, NULL))

#define NEXT(name)                                \
    ({                                            \
        static void *_Atomic found;               \
        if (__builtin_expect(!found, 0)) {        \
            found = find_in_libgc(#name, CALLER); \
        }                                         \
        (__typeof__(name) *)(void *)found;        \
    })

/* Sets the adapter up, unless `caller` is libgc, which may be holding its lock. */
bool set_up_unless_inner(const char *called, const void *caller);

/* libgc calls its own exports, and only the outermost call counts. A depth counter would not do: a
 * host can leave an allocation by a long jump, and finalizers allocate inside one. When libgc ends
 * in a jump, the caller is our wrapper, which therefore must never end in a jump itself. */
static inline bool is_outer_call(const char *called, const void *caller) {
    if (__builtin_expect(!collector.is_set_up, 0)) {
        return set_up_unless_inner(called, caller);
    }
    return !range_contains(collector.libgc, (uintptr_t)caller) &&
           !range_contains(collector.adapter, (uintptr_t)caller);
}
