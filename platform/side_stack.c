#include "platform/side_stack.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "platform/os.h"

void tenure_call_on_stack(void *argument, void (*function)(void *), void *stack_top);

__asm__(".pushsection .text\n"
        ".type tenure_call_on_stack, @function\n"
        "tenure_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size tenure_call_on_stack, . - tenure_call_on_stack\n"
        ".popsection");

void side_stack_call(side_stack *stack, void (*function)(void *), void *argument) {
#ifdef __SANITIZE_ADDRESS__ /* a fork leaves the marks of the thread that was on this stack */
    ASAN_UNPOISON_MEMORY_REGION(stack->bytes, sizeof stack->bytes);
#endif
    uint64_t mask = os_block_signals();
    tenure_call_on_stack(argument, function, stack->bytes + sizeof stack->bytes);
    os_restore_signals(mask);
}
