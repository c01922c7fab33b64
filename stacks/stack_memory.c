#include "stacks/stack_memory.h"

#include "platform/libc.h"
#include "platform/os.h"

enum { FLOOR_REACHED = 1, LARGEST_OWN_STACK = 8 << 20 };

/* A step of the smallest page is right for pages of any size. */
static uintptr_t page_of(uintptr_t address) {
    return address & ~(uintptr_t)(ARCH_MIN_PAGE_SIZE - 1);
}

stack_memory stack_memory_at(known_stack *known, uintptr_t stack_pointer) {
    if (!known->top) {
        known->low = known->top = page_of(libc_own_stack_top()) + ARCH_MIN_PAGE_SIZE;
    }
    if (known->top - stack_pointer <= LARGEST_OWN_STACK) {
        while (known->low > stack_pointer && !(known->low & FLOOR_REACHED)) {
            uintptr_t below = known->low - ARCH_MIN_PAGE_SIZE;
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
