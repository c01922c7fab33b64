/* What differs between processors. A port adds a folder like x86_64/, with the same names,
 * whose .c files are empty on other processors. */
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#include "platform/x86_64/arch.h"
#elif defined(__AARCH64EL__) && defined(__linux__)
#include "platform/aarch64/arch.h"
#else
#error "tenure supports Linux on x86-64 and aarch64 only"
#endif

/* Returns the result, or a negated errno. Use SYSTEM_CALL, which checks that the call is listed. */
long arch_system_call(long number, const long arguments[6]);

void arch_call_on_stack(void *argument, void (*function)(void *), void *stack_top);
