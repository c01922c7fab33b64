/* A runtime's own countdown, policy, arenas and rotation. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/chance.h"
#include "platform/process.h"
#include "tests/support/recording.h"

/* As a bump allocator does it: one call for each object that crosses the limit. */
#define BUMP(size)                                                      \
    if ((size) <= gap->bytes) {                                         \
        gap->bytes -= (size);                                           \
    } else {                                                            \
        tenure_gap_alloc(heap, gap, object_number(number), size, NULL); \
        NO_TAIL_CALL();                                                 \
    }

SITE void bump_small(tenure_heap *heap, tenure_gap *gap, size_t number){BUMP(16)}

SITE void bump_large(tenure_heap *heap, tenure_gap *gap, size_t number) {
    BUMP(48)
}

static void an_allocator_s_own_countdown_is_unbiased(void **state) {
    tenure_heap *heap = start_recording((tenure_options){.interval = 2048});
    tenure_gap gap = {0};
    for (size_t i = 0; i < 400000; i += 2) {
        bump_small(heap, &gap, i);
        bump_large(heap, &gap, i + 1);
    }
    json_t *process = process_now();
    assert_near(number_of(site_in(process, "bump_small"), "live_objects"), 200000, 0.13);
    assert_near(number_of(site_in(process, "bump_large"), "live_objects"), 200000, 0.08);
}

static void and_exact_for_a_small_program(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    tenure_gap gap = {0};
    for (size_t i = 0; i < 1000; i++) {
        bump_small(heap, &gap, i);
    }
    assert_int_equal(number_of(process_now(), "live_bytes"), 16000);
}

static void an_embedder_s_own_samples_are_weighed_by_their_probability(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    for (size_t i = 0; i < 100; i++) {
        assert_true(tenure_record_sample(heap, object_number(i), 10, 0.125, NULL));
    }
    const double impossible[] = {0, -1, 1.5, NAN};
    for (size_t i = 0; i < COUNT(impossible); i++) {
        assert_false(tenure_record_sample(heap, object_number(100), 10, impossible[i], NULL));
    }
    assert_int_equal(number_of(process_now(), "live_bytes"), 8000);
    assert_int_equal(number_of(process_now(), "dropped_samples"), COUNT(impossible));

    for (size_t i = 100; i < 100000; i++) { /* far beyond the budget and the table */
        tenure_record_sample(heap, object_number(i), 10, 0.125, NULL);
    }
    assert_near(number_of(process_now(), "live_bytes"), 8e6, 0.25);
}

static void a_range_frees_exactly_the_objects_that_start_in_it(void **state) {
    enum { OBJECTS = 1500 };
    tenure_heap *heap = start_recording((tenure_options){.interval = 1});
    tenure_heap *other = tenure_heap_open("other", NULL);
    uint64_t random = 1;
    for (int round = 0; round < 12; round++) {
        /* Small ranges go by the filter, and large ones by the table. */
        uintptr_t step = round % 2 ? 7 : 9001;
        uintptr_t first = random_next(&random) % OBJECTS;
        uintptr_t count = random_next(&random) % (OBJECTS - first);
        for (uintptr_t i = 0; i < OBJECTS; i++) {
            tenure_alloc(heap, (void *)(4096 + i * step), 1);
        }
        tenure_alloc(other, (void *)(4096 + first * step), 10000);
        tenure_free_range(heap, (void *)(4096 + first * step), count * step);
        assert_int_equal(number_of(process_now(), "live_bytes"), 10000 + OBJECTS - count);
        tenure_free_range(heap, NULL, SIZE_MAX);
        tenure_free_range(other, NULL, SIZE_MAX);
    }
}

static void isolates_come_and_go_without_using_up_the_heaps(void **state) {
    tenure_heap *pool = start_recording((tenure_options){0});
    tenure_heap *lasting = OPEN_HEAP("isolate", .parent = pool);
    tenure_alloc(pool, object_number(0), 4096);
    tenure_alloc(lasting, object_number(0), 100);
    tenure_heap_set_usage(lasting, 100, 4096);
    for (int i = 0; i < 1500; i++) {
        tenure_heap *passing = OPEN_HEAP("isolate", .parent = pool);
        assert_true(passing != lasting && tenure_alloc(passing, object_number(1), 7));
        tenure_heap_close(passing);
    }
    assert_int_equal(number_of(process_now(), "live_bytes"), 4096);
    assert_contains(output_of("$TENURE report recording"),
                    "heap isolate, inside pool: 100 B live; uses 100 B of 4.1 kB\n");
}

static struct {
    bool refuses;
    int chunks, callbacks;
    tenure_rotation latest;
} host;

static bool sink(void *context, const void *chunk, size_t size) {
    assert_ptr_equal(context, &host);
    tenure_alloc(tenure_heap_open("pool", NULL), object_number(999), 8);
    assert_int_equal(tenure_rotate(), TENURE_BUSY);
    if (host.refuses) {
        return false;
    }
    FILE *file = fopen("sunk.jfr", "ab");
    host.chunks += fwrite(chunk, size, 1, file) == 1;
    return fclose(file) == 0;
}

static void after_rotation(void *context, const tenure_rotation *rotation) {
    host.callbacks++;
    host.latest = *rotation;
}

static void chunks_go_to_the_sink_and_only_from_the_host_s_calls(void **state) {
    unsigned threads = process_own_thread_count();
    tenure_heap *heap = start_recording((tenure_options){.rotate_seconds = 0.001,
                                                         .background = TENURE_BACKGROUND_ALWAYS,
                                                         .sink = sink,
                                                         .after_rotation = after_rotation,
                                                         .context = &host});
    usleep(2000);
    tenure_alloc(heap, object_number(0), 100 << 20);
    assert_int_equal(host.chunks, 0);
    assert_int_equal(process_own_thread_count(), threads);
    tenure_poll();
    assert_true(host.chunks == 1 && host.callbacks == 1);
    assert_int_equal(host.latest.live_bytes, 100 << 20);

    host.refuses = true;
    assert_int_equal(tenure_rotate(), TENURE_CANNOT_WRITE);
    assert_int_equal(host.latest.status, TENURE_CANNOT_WRITE);
    host.refuses = false;
    assert_int_equal(tenure_stop(), TENURE_OK);
    assert_true(host.chunks == 2 && host.callbacks == 3);
    assert_string_equal(output_of("ls -A"), "sunk.jfr\n");
    assert_int_equal(number_of(only_process_in("sunk.jfr"), "live_samples"), 1);
    assert_contains(output_of("$TENURE report sunk.jfr"), "1 chunk could not be written");
}

static void a_hook_s_rotation_is_announced_at_the_next_poll(void **state) {
    host.callbacks = 0;
    tenure_heap *heap = start_recording((tenure_options){.after_rotation = after_rotation});
    tenure_alloc(heap, object_number(0), 100 << 20);
    assert_int_equal(host.callbacks, 0);
    tenure_poll();
    tenure_poll();
    assert_int_equal(host.callbacks, 1);
    assert_string_equal(output_of("stat -c %%s recording/*/*"),
                        text("%zu\n", (size_t)host.latest.chunk_size));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(an_allocator_s_own_countdown_is_unbiased),
        RECORDING_TEST(and_exact_for_a_small_program),
        RECORDING_TEST(an_embedder_s_own_samples_are_weighed_by_their_probability),
        RECORDING_TEST(a_range_frees_exactly_the_objects_that_start_in_it),
        RECORDING_TEST(isolates_come_and_go_without_using_up_the_heaps),
        RECORDING_TEST(chunks_go_to_the_sink_and_only_from_the_host_s_calls),
        RECORDING_TEST(a_hook_s_rotation_is_announced_at_the_next_poll),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
