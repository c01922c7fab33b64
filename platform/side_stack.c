#include "platform/side_stack.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "platform/os.h"

void side_stack_call(side_stack *stack, void (*function)(void *), void *argument) {
#ifdef __SANITIZE_ADDRESS__ /* a fork leaves the marks of the thread that was on this stack */
    ASAN_UNPOISON_MEMORY_REGION(stack->bytes, sizeof stack->bytes);
#endif
    uint64_t mask = os_block_signals();
    arch_call_on_stack(argument, function, stack->bytes + sizeof stack->bytes);
    os_restore_signals(mask);
}
