/* Runs a search over the heaps, and keeps its answer. Call these with the rotation lock held. */
#pragma once

#include "core/recorder.h"
#include "holders/search_clone.h"

typedef struct search_occasion {
    uintptr_t stack_pointer;
    bool is_safepoint;
    bool is_exit;
    bool is_at_end;  /* of the recording, so the calling thread waits for it */
    bool is_unasked; /* in case the end has no search, or comes too late to show a holder */
} search_occasion;

/* For a search_occasion. Puts the host's registers on its stack, and leaves out the frames that are
 * called later, whose gaps hold stale pointers. The function must not end in a tail call. */
#define HOST_STACK_POINTER()              \
    ({                                    \
        uintptr_t pointer;                \
        __builtin_unwind_init();          \
        ARCH_READ_STACK_POINTER(pointer); \
        pointer;                          \
    })

/* Call with signals blocked, on a stack in `own_memory`, which is no root. Returns once the clone
 * is made. The search is then pending until it is forgotten. */
void search_begin(const search_occasion *occasion, address_range own_memory,
                  const arena *own_arena);
bool search_is_pending(void);
void search_await(void);
const holder_search *search_result(void); /* NULL unless a pending search has ended */
int64_t search_cost_ns(const holder_search *ended);
void search_forget(void);
void search_abandon_if_unasked(void); /* to make way for one that is asked for */

/* Why no search of the heap can succeed, as far as is known without one; else NULL. */
const char *search_obstacle(const tenure_heap *heap);

bool search_needs_safepoint(void);
bool host_has_other_threads(void); /* this one needs no lock */
