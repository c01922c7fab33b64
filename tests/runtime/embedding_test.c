/* The public header, used as an allocator would, and read back by `tenure report`. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/process.h"
#include "tests/support/recording.h"

SITE void make_rows(tenure_heap *heap, size_t first, size_t count, size_t size) {
    for (size_t i = first; i < first + count; i++) {
        tenure_alloc(heap, object_number(i), size);
    }
}

SITE bool make_one(tenure_heap *heap, const void *object, size_t size) {
    return tenure_alloc(heap, object, size);
}

static void a_thousand_allocations_are_counted_exactly(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    make_rows(heap, 0, 999, 24);
    assert_true(make_one(heap, object_number(999), 0));
    for (size_t i = 0; i < 299; i++) {
        tenure_free(heap, object_number(i));
    }
    assert_int_equal(tenure_stop(), TENURE_OK);

    json_t *process = only_process_in("recording");
    json_t *rows = site_in(process, "make_rows");
    assert_string_equal(string_of(process, "end"), "exited");
    assert_int_equal(number_of(process, "pid"), getpid());
    assert_int_equal(number_of(process, "live_samples"), 701);
    assert_string_equal(string_of(rows, "heap"), "pool");
    assert_string_equal(string_of(rows, "verdict"), "unknown");
    assert_int_equal(number_of(rows, "live_objects"), 700);
    assert_int_equal(number_of(rows, "live_bytes_low"), 700 * 24);
    assert_int_equal(number_of(rows, "live_bytes_high"), 700 * 24);
    assert_int_equal(number_of(rows, "allocated_bytes"), 999 * 24);
    assert_int_equal(number_of(site_in(process, "make_one"), "live_objects"), 1);
    assert_contains(output_of("$TENURE report recording"), "16.8 kB              make_rows");
}

static void with_no_recording_hardly_any_allocation_takes_the_slow_path(void **state) {
    int slow_paths = 0;
    for (size_t i = 0; i < 100000; i++) {
        if (tenure_sample_due(32)) {
            slow_paths++;
            assert_false(tenure_record_alloc(NULL, object_number(i), 32, NULL));
        }
    }
    assert_in_range(slow_paths, 1, 200);
}

static void a_rotation_is_on_disk_when_it_returns(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    make_rows(heap, 0, 10, 100);
    assert_int_equal(tenure_rotate(), TENURE_OK);
    json_t *process = only_process_in("recording");
    assert_string_equal(string_of(process, "end"), "running");
    assert_int_equal(number_of(process, "live_bytes"), 1000);
    assert_string_equal(output_of("stat -c %%a recording/* recording/*/*"), "700\n600\n");
}

static void a_moved_object_is_freed_at_its_new_address(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    make_one(heap, object_number(1), 100);
    make_one(heap, object_number(2), 20);
    tenure_move(heap, object_number(1), object_number(11));
    tenure_move(heap, object_number(2), object_number(12));
    tenure_free(heap, object_number(1));
    tenure_free(heap, object_number(12));
    tenure_round_up(heap, object_number(11), 112);
    tenure_round_up(heap, object_number(11), 50);
    tenure_stop();
    assert_int_equal(number_of(site_in(only_process_in("recording"), "make_one"), "live_bytes"),
                     112);
}

static void two_heaps_can_share_an_address(void **state) {
    tenure_heap *pool = start_recording((tenure_options){0});
    tenure_heap *blocks = tenure_heap_open("blocks", NULL);
    assert_ptr_equal(tenure_heap_open("pool", &(tenure_heap_options)TENURE_HEAP_OPTIONS_INIT),
                     pool);
    make_rows(blocks, 0, 1, 4096);
    make_one(pool, object_number(0), 16);
    tenure_free(pool, object_number(0));
    tenure_stop();
    json_t *rows = site_in(only_process_in("recording"), "make_rows");
    assert_string_equal(string_of(rows, "heap"), "blocks");
    assert_int_equal(number_of(rows, "live_bytes"), 4096);
}

static void calls_are_harmless_outside_a_recording_which_can_start_again(void **state) {
    tenure_heap *heap = tenure_heap_open("pool", NULL);
    for (size_t round = 1; round <= 2; round++) {
        errno = EDOM;
        assert_false(make_one(heap, object_number(500), 1 << 20));
        tenure_move(heap, object_number(0), object_number(1));
        tenure_free(heap, object_number(1));
        tenure_poll();
        assert_int_equal(tenure_rotate(), TENURE_NOT_RECORDING);
        assert_int_equal(tenure_stop(), TENURE_NOT_RECORDING);
        start_recording((tenure_options){0});
        make_rows(heap, 0, 10 / round, 8);
        assert_int_equal(tenure_stop(), TENURE_OK);
        assert_int_equal(errno, EDOM);
    }
    json_t *report = report_on("recording");
    assert_int_equal(number_of(process_in(report, 0), "live_bytes"), 80);
    assert_int_equal(number_of(process_in(report, 1), "live_bytes"), 40);
}

static void a_second_start_joins_the_recording(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    assert_int_equal(tenure_start(NULL), TENURE_OK);
    assert_int_equal(tenure_stop(), TENURE_OK);
    assert_true(make_one(heap, object_number(0), 8));
    assert_int_equal(tenure_stop(), TENURE_OK);
    assert_int_equal(number_of(only_process_in("recording"), "live_bytes"), 8);
}

static void a_failed_start_says_why(void **state) {
    tenure_options options = TENURE_OPTIONS_INIT;
    output_of("touch file");
    options.directory = "file/recording";
    assert_int_equal(tenure_start(&options), TENURE_CANNOT_WRITE);
    assert_string_equal(tenure_last_error(), "cannot write in file/recording: Not a directory");
    options.directory = "recording";
    options.budget_percent = -1;
    assert_int_equal(tenure_start(&options), TENURE_BAD_OPTION);
    assert_contains(tenure_last_error(), "budget is -1");
    setenv("TENURE_OPTIONS", "rotate=soon", 1);
    assert_int_equal(tenure_start(NULL), TENURE_BAD_OPTION);
    assert_contains(tenure_last_error(), "in TENURE_OPTIONS, rotate is 'soon'");
    assert_false(make_one(tenure_heap_open("pool", NULL), object_number(0), 8));
}

static void the_environment_overrides_the_struct(void **state) {
    setenv("TENURE_OPTIONS", "directory=\"made/on, demand\"", 1);
    start_recording((tenure_options){0});
    tenure_stop();
    assert_int_equal(number_of(only_process_in("'made/on, demand'"), "chunks"), 1);
}

static void samples_of_a_null_heap_are_counted_as_dropped(void **state) {
    start_recording((tenure_options){0});
    assert_null(tenure_heap_open("", NULL));
    assert_null(tenure_heap_open(text("%064d", 0), NULL));
    make_rows(NULL, 0, 3, 8);
    tenure_free(NULL, object_number(0));
    tenure_stop();
    assert_int_equal(number_of(only_process_in("recording"), "dropped_samples"), 3);
    assert_contains(output_of("$TENURE report recording"), "3 samples were dropped");
}

static void a_seed_repeats_the_samples(void **state) {
    for (int round = 0; round < 3; round++) {
        make_rows(start_recording((tenure_options){.interval = 4096, .seed = 5 + round / 2}), 0,
                  50000, 100);
        tenure_stop();
    }
    json_t *report = report_on("recording");
    double first = number_of(process_in(report, 0), "live_bytes");
    assert_near(first, 5e6, 0.15);
    assert_true(number_of(process_in(report, 1), "live_bytes") == first);
    assert_true(number_of(process_in(report, 2), "live_bytes") != first);
}

static void a_full_table_is_thinned_and_stays_unbiased(void **state) {
    make_rows(start_recording((tenure_options){.interval = 1}), 0, 200000, 20);
    tenure_stop();
    json_t *process = only_process_in("recording");
    assert_between(number_of(process, "live_samples"), 14000, 20000);
    assert_near(number_of(process, "live_bytes"), 4e6, 0.04);
    assert_int_equal(number_of(process, "dropped_samples"), 0);
}

static void a_jump_in_live_bytes_writes_a_chunk(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    make_rows(heap, 0, 100, 1000);
    assert_string_equal(output_of("ls recording"), "");
    make_one(heap, object_number(100), 100 << 20);
    assert_int_equal(number_of(only_process_in("recording"), "live_samples"), 101);
}

static void polling_rotates_when_that_is_due_and_starts_no_thread(void **state) {
    unsigned threads = process_own_thread_count();
    start_recording((tenure_options){.rotate_seconds = 0.001});
    usleep(2000);
    tenure_poll();
    assert_int_equal(number_of(only_process_in("recording"), "chunks"), 1);
    assert_int_equal(process_own_thread_count(), threads);
}

static void a_forked_child_has_its_own_folder_and_none_of_the_samples(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    make_rows(heap, 0, 10, 100);
    pid_t child = fork();
    if (child == 0) {
        tenure_free(heap, object_number(0));
        make_one(heap, object_number(1), 7);
        _exit(tenure_stop());
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    tenure_stop();
    json_t *report = report_on("recording");
    assert_int_equal(number_of(process_in(report, 0), "live_bytes"), 1000);
    assert_int_equal(number_of(process_in(report, 1), "pid"), child);
    assert_int_equal(number_of(process_in(report, 1), "live_bytes"), 7);
}

static void a_chunk_that_fails_is_counted_and_recording_resumes(void **state) {
    make_rows(start_recording((tenure_options){0}), 0, 10, 100);
    output_of("rm -r recording && touch recording");
    assert_int_equal(tenure_rotate(), TENURE_CANNOT_WRITE);
    assert_contains(tenure_last_error(), "Not a directory");
    output_of("rm recording");
    assert_int_equal(tenure_stop(), TENURE_OK);
    assert_int_equal(number_of(only_process_in("recording"), "live_bytes"), 1000);
    assert_contains(output_of("$TENURE report recording"), "1 chunk could not be written");
}

static void names_stay_text(void **state) {
    start_recording((tenure_options){0});
    make_one(tenure_heap_open("\033[2J\"\xff\n", NULL), object_number(0), 8);
    tenure_stop();
    assert_string_equal(string_of(site_in(only_process_in("recording"), "make_one"), "heap"),
                        "\033[2J\"\xef\xbf\xbd\n");
    const char *shown = output_of("$TENURE report recording && $TENURE print recording");
    assert_contains(shown, "[heap \\x1b[2J\"\xef\xbf\xbd\\x0a]");
    assert_lacks(shown, "\033");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(a_thousand_allocations_are_counted_exactly),
        RECORDING_TEST(with_no_recording_hardly_any_allocation_takes_the_slow_path),
        RECORDING_TEST(a_rotation_is_on_disk_when_it_returns),
        RECORDING_TEST(a_moved_object_is_freed_at_its_new_address),
        RECORDING_TEST(two_heaps_can_share_an_address),
        RECORDING_TEST(calls_are_harmless_outside_a_recording_which_can_start_again),
        RECORDING_TEST(a_second_start_joins_the_recording),
        RECORDING_TEST(a_failed_start_says_why),
        RECORDING_TEST(the_environment_overrides_the_struct),
        RECORDING_TEST(samples_of_a_null_heap_are_counted_as_dropped),
        RECORDING_TEST(a_seed_repeats_the_samples),
        RECORDING_TEST(a_full_table_is_thinned_and_stays_unbiased),
        RECORDING_TEST(a_jump_in_live_bytes_writes_a_chunk),
        RECORDING_TEST(polling_rotates_when_that_is_due_and_starts_no_thread),
        RECORDING_TEST(a_forked_child_has_its_own_folder_and_none_of_the_samples),
        RECORDING_TEST(a_chunk_that_fails_is_counted_and_recording_resumes),
        RECORDING_TEST(names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
