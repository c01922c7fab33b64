#include <stdlib.h>

#include "tests/support/recording.h"
#include "writer/pruning.h"

static void a_month_of_chunks_stays_evenly_spread(void **state) {
    enum { ROOM = 100, CHUNKS = 30 * 8640, PEAK = 77777, STEP_US = 10000000 };
    stored_chunk chunks[ROOM + 1];
    size_t count = 0;
    for (uint64_t number = 1; number <= CHUNKS; number++) {
        chunks[count++] = (stored_chunk){{number * STEP_US, number == PEAK ? 9 : 1}, .blocks = 1};
        if (count > ROOM) {
            assert_int_equal(choose_chunks_to_prune(chunks, count, ROOM / 10, 1), ROOM / 10);
            size_t kept = 0;
            for (size_t i = 0; i < count; i++) {
                chunks[kept] = chunks[i];
                kept += !chunks[i].is_pruned;
            }
            count = kept;
        }
    }
    bool has_peak = false;
    for (size_t i = 1; i < count; i++) {
        has_peak |= chunks[i].label.time_us == (uint64_t)PEAK * STEP_US;
        assert_true(chunks[i].label.time_us - chunks[i - 1].label.time_us <
                    3 * (uint64_t)CHUNKS * STEP_US / ROOM);
    }
    assert_true(has_peak);
    assert_int_equal(chunks[0].label.time_us, STEP_US);
    assert_int_equal(chunks[count - 3].label.time_us, (uint64_t)(CHUNKS - 2) * STEP_US);
}

static void the_peak_and_the_newest_go_last(void **state) {
    const char *survivors[] = {"......", ".....x", "..x..x"};
    for (size_t keep = 0; keep < COUNT(survivors); keep++) {
        stored_chunk chunks[6];
        for (size_t i = 0; i < COUNT(chunks); i++) {
            chunks[i] = (stored_chunk){{i, i == 2}, .blocks = 1};
        }
        choose_chunks_to_prune(chunks, COUNT(chunks), UINT64_MAX, keep);
        for (size_t i = 0; i < COUNT(chunks); i++) {
            assert_true(chunks[i].is_pruned == (survivors[keep][i] == '.'));
        }
    }
}

static void the_latest_search_outlasts_its_neighbours(void **state) {
    stored_chunk chunks[40];
    for (size_t i = 0; i < COUNT(chunks); i++) {
        chunks[i] = (stored_chunk){{i, 0, .has_search = i == 1 || i == 2}, .blocks = 1};
    }
    choose_chunks_to_prune(chunks, COUNT(chunks), UINT64_MAX, 6);
    assert_true(chunks[1].is_pruned);
    assert_false(chunks[2].is_pruned);
}

static void so_does_the_search_that_came_before_the_heap_was_emptied(void **state) {
    stored_chunk chunks[40];
    for (size_t i = 0; i < COUNT(chunks); i++) {
        chunks[i] =
            (stored_chunk){{i, i < 30 ? i : 0, .has_search = i == 2 || i == 39}, .blocks = 1};
    }
    choose_chunks_to_prune(chunks, COUNT(chunks), UINT64_MAX, 5);
    assert_false(chunks[2].is_pruned);
}

enum { CAP = 512 * 1024 };

static long number_from(const char *command) {
    return strtol(output_of("%s", command), NULL, 10);
}

static void record_chunks(int count) {
    start_recording((tenure_options){.max_disk = CAP});
    for (int i = 1; i < count; i++) {
        assert_int_equal(tenure_rotate(), TENURE_OK);
    }
    tenure_stop();
}

static void one_process_stays_under_the_cap_and_spares_other_files(void **state) {
    output_of(
        "mkdir -p recording/notes && echo mine | tee recording/1-2.jfr recording/notes/1-2.jfr");
    record_chunks(1000);
    assert_between(number_from("cat recording/*-*/* | wc -c"), CAP * 0.4, CAP);
    assert_string_equal(output_of("cat recording/1-2.jfr recording/notes/*"), "mine\nmine\n");
    assert_string_equal(string_of(only_process_in("recording/*-0"), "end"), "exited");
}

static void ended_processes_go_first_and_the_longest_of_them_last(void **state) {
    start_recording((tenure_options){.max_disk = CAP});
    tenure_stop();
    output_of("chunk=$(echo recording/*/*.jfr); mkdir recording/1-1-0\n"
              "for i in {10..49}; do cp $chunk recording/1-1-0/00000${i}00000000-0.jfr; done\n"
              "for i in {2..60}; do mkdir recording/1-$i-0; cp $chunk recording/1-$i-0; done\n"
              "truncate -s 100 recording/.tenure-*");
    record_chunks(300);
    assert_between(number_from("cat recording/*/* | wc -c"), CAP * 0.4, CAP);
    assert_int_equal(number_from("ls recording/1-1-0 | wc -l"), 24);
    assert_between(number_from("ls recording | wc -l"), 2, 40);
    assert_between(number_from("ls $(ls -dt recording/* | head -1) | wc -l"), 24, 128);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_month_of_chunks_stays_evenly_spread),
        cmocka_unit_test(the_peak_and_the_newest_go_last),
        cmocka_unit_test(the_latest_search_outlasts_its_neighbours),
        cmocka_unit_test(so_does_the_search_that_came_before_the_heap_was_emptied),
        RECORDING_TEST(one_process_stays_under_the_cap_and_spares_other_files),
        RECORDING_TEST(ended_processes_go_first_and_the_longest_of_them_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
