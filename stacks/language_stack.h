/* The frames that a runtime pushes, copied as text, so that its callback runs under no lock. */
#pragma once

#include <tenure.h>

#include "stacks/name_table.h"
#include "stacks/thread_registry.h"
#include "stacks/unwinder.h"

enum { MAX_LANGUAGE_FRAMES = 128, NO_NATIVE_FRAMES = -1, INTERLEAVED = -2 };

typedef struct pushed_frame {
    uint16_t function, file; /* places in the text */
    uint32_t line;
    uintptr_t run_by; /* an address in the native frame that runs it, or 0 */
} pushed_frame;

struct tenure_stack {
    _Atomic bool is_taken;
    bool is_cut, has_fiber;
    int native_at; /* before which frame the native ones go */
    unsigned depth;
    size_t text_size;
    uint64_t fiber;
    char fiber_name[THREAD_NAME_MAX];
    pushed_frame frames[MAX_LANGUAGE_FRAMES];
    char text[12 * 1024];
};

/* They are too big for a host's stack. All zero is a pool with none taken. */
typedef struct language_stack_pool {
    tenure_stack stacks[16];
} language_stack_pool;

/* NULL if all are taken. */
tenure_stack *language_stack_take(language_stack_pool *pool);
void language_stack_give_back(tenure_stack *stack);
void language_stack_pool_reset(language_stack_pool *pool);

/* A walk that pushed nothing is better served by the native frames than by none. */
static inline bool language_stack_wants_native(const tenure_stack *frames) {
    return frames->native_at != NO_NATIVE_FRAMES || frames->depth == 0;
}

/* Puts the language's frames among the native ones that `key` has, or in their place. Without the
 * stack pointers of those, frames that were to be interleaved go outside them all. */
void language_stack_merge(const tenure_stack *stack, module_registry *modules, name_table *names,
                          int64_t now_ns, const uintptr_t *stack_pointers, stack_key *key);
