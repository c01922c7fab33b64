#include "stacks/stack_memory.h"

#include <pthread.h>

#include "platform/os.h"

extern void *__libc_stack_end; /* NOLINT: glibc's name */

enum { FLOOR_REACHED = 1, LARGEST_OWN_STACK = 8 << 20 };

static uintptr_t page_of(uintptr_t address) {
    return address & ~(uintptr_t)(OS_PAGE - 1);
}

/* glibc keeps a thread's descriptor at the top of its stack, except for the main thread. */
static uintptr_t own_stack_top(void) {
    bool is_main = os_thread_id() == os_process_id();
    return page_of(is_main ? (uintptr_t)__libc_stack_end : (uintptr_t)pthread_self()) + OS_PAGE;
}

stack_memory stack_memory_at(known_stack *known, uintptr_t stack_pointer) {
    if (!known->top) {
        known->low = known->top = own_stack_top();
    }
    if (known->top - stack_pointer <= LARGEST_OWN_STACK) {
        while (known->low > stack_pointer && !(known->low & FLOOR_REACHED)) {
            uintptr_t below = known->low - OS_PAGE;
            known->low = os_is_readable(below) ? below : known->low | FLOOR_REACHED;
        }
    }
    return (stack_memory){.own_low = page_of(known->low),
                          .own_top = known->top,
                          .tested_page = page_of(stack_pointer)};
}

bool stack_memory_test_page(stack_memory *memory, uintptr_t address) {
    if (page_of(address) != memory->tested_page && !os_is_readable(page_of(address))) {
        return false;
    }
    memory->tested_page = page_of(address);
    return true;
}
