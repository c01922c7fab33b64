/* When the search for paths runs, and over which heaps. Call these with the rotation lock held. */
#pragma once

#include "runtime/recorder.h"

typedef struct search_occasion {
    uintptr_t stack_pointer;
    bool is_safepoint;
    bool is_exit;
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

/* Call on the rotation's own stack, unless a search is pending. Returns once the clone is made. */
void paths_begin(void *occasion);

bool paths_need_safepoint(void);

/* NULL unless a search has ended, and no chunk has taken its answer yet. */
const path_search *paths_answer(void);

/* Once a chunk has, or in a forked child. */
void paths_forget(void);
