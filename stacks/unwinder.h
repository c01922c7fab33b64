/* Walks the calling thread's stack by cached rules. It needs no frame pointers. */
#pragma once

#include "stacks/module_notes.h"
#include "stacks/rule_cache.h"
#include "stacks/stack_memory.h"

enum { MAX_FRAMES = 256, MAX_SHORT_FRAMES = 64 };

/* Addresses are those in the module's file. Generated code has module 0, and its point in the other
 * two fields. A frame of a language has a source file as its module, its line as the address and
 * its name's id as the start. */
typedef struct stack_frame {
    uint32_t module_id;
    uint32_t address; /* inside the call instruction */
    uint32_t function_start;
} stack_frame;

static inline stack_frame frame_at_point(const code_point *point) {
    return (stack_frame){0, (uint32_t)(uintptr_t)point, (uint32_t)((uintptr_t)point >> 32)};
}

/* NULL for a frame in a module, and for one of which nothing is known. */
static inline code_point *point_of_frame(const stack_frame *frame) {
    return frame->module_id
               ? NULL
               : (code_point *)((uintptr_t)frame->function_start << 32 | frame->address);
}

/* All that makes one stack differ from another. Its first `stack_key_size` bytes count. */
typedef struct stack_key {
    uint16_t heap_id;
    uint16_t is_cut;  /* the outermost frames are missing */
    uint32_t type_id; /* a name, or 0 */
    uint32_t depth;
    stack_frame frames[MAX_FRAMES]; /* innermost first */
} stack_key;

static inline size_t stack_key_size(const stack_key *key) {
    return offsetof(stack_key, frames) + key->depth * sizeof(stack_frame);
}

/* Fills in the frames from the one with the return address `caller` outwards, and notes their
 * modules. That first frame is there even if nothing can be unwound. `stack_pointers`, unless it is
 * NULL, gets each frame's. */
void unwind_stack(rule_cache *rules, module_registry *modules, known_stack *known, uintptr_t caller,
                  stack_key *stack, uintptr_t *stack_pointers);

/* Small enough for a thread's own stack. Its modules go by the numbers of their notes. */
typedef struct short_stack {
    uint32_t is_cut, depth;
    stack_frame frames[MAX_SHORT_FRAMES];
} short_stack;

/* The same, for any number of threads at once. It takes no lock that it would wait for, and returns
 * false if that has cost it frames. */
bool unwind_short_stack(rule_cache *rules, module_notes *notes, known_stack *known,
                        uintptr_t caller, short_stack *stack);
