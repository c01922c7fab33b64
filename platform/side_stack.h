/* Runs deep code on a stack of our own: the host's thread may have little of its own left. */
#pragma once

typedef struct side_stack {
    _Alignas(16) char bytes[64 * 1024];
} side_stack;

/* Calls `function` there with every signal blocked, so that no handler runs on that stack or
 * re-enters. One thread at a time may use a stack. */
void side_stack_call(side_stack *stack, void (*function)(void *), void *argument);
