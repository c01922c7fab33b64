/* A part of the corpus, in both forms and at every moment. The clock is driven and the interval is
 * fixed, so the samples are the same on every machine. scripts/corpus scores all of it. */
#include "tests/support/harness.h"

static void assert_all_right(const char *programs) {
    const char *score =
        output_of("PATH=/usr/bin:$PATH python3 -B "
                  "$ROOT/tests/corpus/score.py --tenure $TENURE --part development --lengths 9 "
                  "--driven-clock $ROOT/tests/support/driven_clock.so --only %s",
                  programs);
    assert_lacks(score, "development/"); /* with which a line about a failure starts */
    size_t runs = 2 * (count_of(programs, ",") + 1);
    assert_contains(score, text(" 0 of %zu ", runs));
}

static void leaks_are_found_and_stay_found(void **state) {
    assert_all_right("own_wrapper,realloc_log,squeezed_cache,batch_residue,series_in_step,seen_ids,"
                     "session_map");
}

static void healthy_programs_are_not_accused(void **state) {
    assert_all_right("connection_waves,frame_ring,uneven_cache,wrapper_handover,fifo_cache");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(leaks_are_found_and_stay_found),
        TEST(healthy_programs_are_not_accused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
