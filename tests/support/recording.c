#include "tests/support/recording.h"

int stop_and_leave(void **state) {
    while (tenure_stop() != TENURE_NOT_RECORDING) {
    }
    return leave_scratch_folder(state);
}

tenure_heap *start_recording(tenure_options options) {
    options.struct_size = sizeof options;
    options.directory = "recording";
    options.seed = options.seed ? options.seed : 1;
    options.rotate_seconds = options.rotate_seconds ? options.rotate_seconds : 3600;
    options.background = options.background ? options.background : TENURE_BACKGROUND_NEVER;
    assert_int_equal(tenure_start(&options), TENURE_OK);
    return tenure_heap_open("pool", NULL);
}

__attribute__((noipa)) void allocate_by_route(tenure_heap *heap, const void *object, size_t size,
                                              unsigned route, int depth) {
    if (depth == 0) {
        tenure_alloc(heap, object, size);
    } else if (route & 1) {
        allocate_by_route(heap, object, size, route >> 1, depth - 1);
        __asm__ volatile("nop"); /* keeps the two calls apart */
    } else {
        allocate_by_route(heap, object, size, route >> 1, depth - 1);
    }
    NO_TAIL_CALL();
}

json_t *process_now(void) {
    assert_int_equal(tenure_rotate(), TENURE_OK);
    return only_process_in("recording");
}
