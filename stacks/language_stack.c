#include "stacks/language_stack.h"

#include <stdatomic.h>
#include <string.h>

enum { LONGEST_TEXT = 1000 };

#define POOL_SIZE (sizeof((language_stack_pool *)0)->stacks / sizeof(tenure_stack))

tenure_stack *language_stack_take(language_stack_pool *pool) {
    for (tenure_stack *stack = pool->stacks; stack < pool->stacks + POOL_SIZE; stack++) {
        if (!atomic_exchange(&stack->is_taken, true)) {
            stack->is_cut = stack->has_fiber = false;
            stack->native_at = NO_NATIVE_FRAMES;
            stack->depth = 0;
            stack->text_size = 0;
            return stack;
        }
    }
    return NULL;
}

void language_stack_give_back(tenure_stack *stack) {
    if (stack) {
        stack->is_taken = false;
    }
}

void language_stack_pool_reset(language_stack_pool *pool) {
    for (size_t i = 0; i < POOL_SIZE; i++) {
        if (pool->stacks[i].is_taken) { /* a write would bring the page in */
            pool->stacks[i].is_taken = false;
        }
    }
}

static uint16_t copy_text(tenure_stack *stack, const char *text) {
    size_t place = stack->text_size;
    size_t length = strnlen(text, LONGEST_TEXT);
    *(char *)mempcpy(stack->text + place, text, length) = '\0';
    stack->text_size += length + 1;
    return (uint16_t)place;
}

bool tenure_stack_push(tenure_stack *stack, const char *function, const char *file, int line) {
    if (!stack) {
        return false;
    }
    if (stack->depth == MAX_LANGUAGE_FRAMES ||
        stack->text_size + 2 * (size_t)(LONGEST_TEXT + 1) > sizeof stack->text) {
        stack->is_cut = true;
        return false;
    }
    file = file ? file : "";
    pushed_frame *frame = &stack->frames[stack->depth++];
    bool has_same_file = frame > stack->frames && strcmp(stack->text + frame[-1].file, file) == 0;
    frame->file = has_same_file ? frame[-1].file : copy_text(stack, file);
    frame->function = copy_text(stack, function && *function ? function : "?");
    frame->line = line > 0 ? (uint32_t)line : 0;
    frame->run_by = 0;
    return true;
}

void tenure_stack_push_native(tenure_stack *stack) {
    if (stack) {
        stack->native_at = (int)stack->depth;
    }
}

void tenure_stack_run_by(tenure_stack *stack, const void *address) {
    if (stack) {
        stack->native_at = INTERLEAVED;
        for (unsigned i = stack->depth; i > 0 && !stack->frames[i - 1].run_by; i--) {
            stack->frames[i - 1].run_by = (uintptr_t)address;
        }
    }
}

void tenure_stack_set_fiber(tenure_stack *stack, uint64_t fiber, const char *name) {
    if (stack) {
        name = name ? name : "";
        stack->has_fiber = true;
        stack->fiber = fiber;
        *(char *)mempcpy(stack->fiber_name, name, strnlen(name, THREAD_NAME_MAX - 1)) = '\0';
    }
}

/* How many of the native frames lie inside the pushed frame `index`, given that `least` do. */
static uint32_t native_frames_inside(const tenure_stack *stack, uint32_t index, uint32_t least,
                                     uint32_t native, const uintptr_t *stack_pointers) {
    if (stack->native_at != INTERLEAVED || !stack_pointers) {
        return (int)index < stack->native_at ? 0 : native;
    }
    while (least + 1 < native && stack_pointers[least + 1] <= stack->frames[index].run_by) {
        least++;
    }
    return least;
}

void language_stack_merge(const tenure_stack *stack, module_registry *modules, name_table *names,
                          int64_t now_ns, const uintptr_t *stack_pointers, stack_key *key) {
    bool wants_native = language_stack_wants_native(stack);
    uint32_t room = MAX_FRAMES - stack->depth;
    uint32_t native = !wants_native ? 0 : key->depth < room ? key->depth : room;
    key->is_cut = stack->is_cut || (wants_native && (key->is_cut || native < key->depth));
    key->depth = stack->depth + native;

    /* The native frames wait at the far end, and move forward as their turn comes. */
    const stack_frame *waiting =
        memmove(key->frames + stack->depth, key->frames, native * sizeof(stack_frame));
    uint32_t placed = 0;
    uint32_t module_id = 0;
    for (uint32_t i = 0; i < stack->depth; i++) {
        const pushed_frame *pushed = &stack->frames[i];
        for (uint32_t inside = native_frames_inside(stack, i, placed, native, stack_pointers);
             placed < inside; placed++) {
            key->frames[i + placed] = waiting[placed];
        }
        if (i == 0 || pushed->file != pushed[-1].file) {
            module_id = module_registry_note_source(modules, key->heap_id,
                                                    stack->text + pushed->file, now_ns);
        }
        uint32_t name_id = name_table_intern(names, stack->text + pushed->function, false);
        key->frames[i + placed] = module_id && name_id
                                      ? (stack_frame){module_id, pushed->line, name_id}
                                      : (stack_frame){0};
    }
}
