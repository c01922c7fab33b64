/* Reads stack words without ever faulting, whatever the unwind data or a frame pointer claim. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The part of a thread's own stack that is known to be readable. Kept per thread; starts zeroed. */
typedef struct known_stack {
    uintptr_t low; /* odd once the page below was found unreadable */
    uintptr_t top;
} known_stack;

/* What one walk may read without asking the kernel. */
typedef struct stack_memory {
    uintptr_t own_low, own_top;
    uintptr_t tested_page; /* the latest one elsewhere, such as on a coroutine's stack */
} stack_memory;

stack_memory stack_memory_at(known_stack *known, uintptr_t stack_pointer);

bool stack_memory_test_page(stack_memory *memory, uintptr_t address);

__attribute__((no_sanitize_address, no_sanitize_thread)) static inline bool
stack_memory_read(stack_memory *memory, uintptr_t address, uintptr_t *value) {
    bool is_own = address - memory->own_low < memory->own_top - memory->own_low;
    if (address % sizeof *value != 0 || !(is_own || stack_memory_test_page(memory, address))) {
        return false;
    }
    *value = *(const uintptr_t *)address;
    return true;
}
