/* For tests that record their own process, in the folder "recording". */
#pragma once

#include <tenure.h>

#include "tests/support/harness.h"

/* A function that stays a frame of its own. */
#define SITE __attribute__((noipa)) static
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

/* Also stops a recording that a failed test has left running. */
#define RECORDING_TEST(name) \
    cmocka_unit_test_setup_teardown(name, enter_scratch_folder, stop_and_leave)

int stop_and_leave(void **state);

/* Chunks are written only when the test asks, unless `options` say otherwise. */
tenure_heap *start_recording(tenure_options options);

#define OPEN_HEAP(name, ...) \
    tenure_heap_open(        \
        name, &(tenure_heap_options){.struct_size = sizeof(tenure_heap_options), __VA_ARGS__})

/* Rotates, and reads the one process. */
json_t *process_now(void);

/* Objects are only keys, so they need no memory. */
static inline const void *object_number(size_t number) {
    return (const void *)(0x100000 + 32 * number);
}

/* Allocates under one of 2^depth different stacks. */
void allocate_by_route(tenure_heap *heap, const void *object, size_t size, unsigned route,
                       int depth);
