/* pthread's locks, in preloaded programs. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

#define FOOTPRINTS "$ROOT/tests/programs/footprints "

static json_t *locks_in(const char *folder) {
    return parse_json(output_of("$TENURE locks --json %s", folder));
}

static void a_known_wait_is_measured_with_its_site_and_thread(void **state) {
    double waited_s =
        strtod(output_of("$TENURE run --locks -o recording " FOOTPRINTS "wait_for_locks"), NULL);
    json_t *locks = locks_in("recording");
    json_t *site = item_of(locks, "sites", 0);
    assert_string_equal(string_of(site, "site"), "wait_for_mutex");
    assert_int_equal(number_of(site, "waits"), 1);
    assert_near(number_of(site, "wait_s"), waited_s, 0.05);
    assert_string_equal(string_of(item_of(locks, "long_waits", 0), "thread"), "waiter");
    assert_int_equal(size_of(locks, "sites"), 3);
    assert_contains(output_of("$TENURE locks recording"), "[read lock]");
    assert_contains(output_of("$TENURE locks recording"), "[write lock]");
}

static void
locks_that_are_had_or_refused_at_once_keep_their_results_and_are_no_waits(void **state) {
    assert_string_equal(output_of("$TENURE run --locks -o recording " FOOTPRINTS "never_wait"),
                        output_of(FOOTPRINTS "never_wait"));
    assert_int_equal(size_of(locks_in("recording"), "sites"), 0);
    assert_contains(output_of("$TENURE locks recording"), "no waits for locks");
}

static void locks_and_callers_behind_one_helper_are_told_apart(void **state) {
    char *journal = (char *)output_of(
        "$TENURE run --locks --long-wait 1s -o recording $ROOT/tests/programs/shared_helper");
    const char *accounts = strsep(&journal, " ");
    json_t *locks = locks_in("recording");
    const char *rows = "";
    for (size_t i = 0; i < size_of(locks, "sites"); i++) {
        json_t *site = item_of(locks, "sites", i);
        const char *lock = json_string_value(json_object_get(site, "lock"));
        assert_string_equal(string_of(site, "site"), "with_lock");
        assert_string_equal(string_of(item_of(site, "stack", 1), "function"),
                            string_of(site, "caller"));
        rows = text("%s[%s %s %.0f]", rows, string_of(site, "caller"), lock ? lock : "any",
                    number_of(site, "waits"));
    }
    assert_int_equal(size_of(locks, "sites"), 5);
    assert_contains(rows, text("[deposit %s 1]", accounts));
    assert_contains(rows, text("[withdraw %s 2]", accounts));
    assert_contains(rows, text("[flush %s 3]", accounts));
    assert_contains(rows, text("[flush %s 4]", journal));
    assert_contains(rows, "[touch any 30]");
    assert_contains(output_of("$TENURE locks recording"), text("lock %s for flush", journal));
}

static void without_the_option_it_says_how_to_get_them(void **state) {
    output_of("$TENURE run -o recording " FOOTPRINTS "never_wait");
    assert_refused(run("$TENURE locks recording"), 3, "--locks");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_known_wait_is_measured_with_its_site_and_thread),
        TEST(locks_that_are_had_or_refused_at_once_keep_their_results_and_are_no_waits),
        TEST(locks_and_callers_behind_one_helper_are_told_apart),
        TEST(without_the_option_it_says_how_to_get_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
