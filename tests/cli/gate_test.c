/* --fail-on, --min-size and --suppressions. */
#include "tests/support/harness.h"

#define LISTS "$ROOT/tests/programs/shapes lists"

static int status_with(const char *options) {
    return run("$TENURE report recording %s", options).status;
}

static void a_lost_site_fails_from_the_least_size_on(void **state) {
    output_of("$TENURE run -o recording " LISTS);
    outcome result = run("$TENURE report recording --fail-on 'Growing, lost'");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "--fail-on matched: lost in shapes");
    assert_int_equal(status_with("--fail-on growing"), 0);
    assert_int_equal(status_with("--fail-on lost --min-size 14400"), 1);
    assert_int_equal(status_with("--fail-on lost --min-size ' 14.1 KiB '"), 0);
    assert_refused(run("$TENURE report recording --min-size lots"), 2, "--min-size is 'lots'");
    assert_refused(run("$TENURE report recording --fail-on lost,held"), 2, "'held'");
}

static void run_is_a_gate_too_and_the_program_s_failure_comes_first(void **state) {
    assert_int_equal(run("$TENURE run --fail-on lost " LISTS).status, 1);
    assert_int_equal(
        run("$TENURE run --fail-on lost --min-size 1k sh -c \"" LISTS "; exit 7\"").status, 7);
    assert_int_equal(run("$TENURE run --fail-on lost --min-size 1M " LISTS).status, 0);
    assert_refused(run("$TENURE run --no-report --fail-on lost true"), 125, "--no-report");
}

static void a_gate_that_could_not_look_says_so(void **state) {
    output_of("$TENURE run --no-paths -o recording " LISTS);
    assert_contains(run("$TENURE report recording --fail-on lost").err, "could not check 1 of 1");
    assert_int_equal(status_with("--fail-on lost,growing"), 0);
    assert_refused(run("$TENURE report recording --fail-on lost,unchecked"), 1,
                   "unchecked matched: lost could not check 1 of 1");
    assert_int_equal(status_with("--fail-on lost,unchecked --min-size 1G"), 0);
    assert_refused(run("$TENURE report recording --fail-on growing,unchecked"), 1,
                   "unchecked matched: growing could not judge 1 of 1");
    assert_int_equal(status_with("--fail-on unchecked"), 1);
}

static void unchecked_passes_what_was_checked_and_ignores_small_helpers(void **state) {
    output_of(DRIVEN "$TENURE run -o recording sh -c \"$ROOT/tests/programs/steady 9; sleep 0\"");
    assert_int_equal(status_with("--fail-on growing,lost,unchecked --min-size 1k"), 0);
    assert_int_equal(status_with("--fail-on unchecked"), 0);
    output_of("echo damage > recording/more.jfr");
    assert_int_equal(status_with("--fail-on growing"), 0);
    assert_int_equal(status_with("--fail-on growing,unchecked"), 1);
}

static void unchecked_fails_a_large_process_that_was_too_brief(void **state) {
    output_of(DRIVEN "$TENURE run -o recording sh -c \"$ROOT/tests/programs/steady 9; "
                     "$ROOT/tests/programs/steady 0\"");
    assert_int_equal(status_with("--fail-on growing,unchecked"), 1);
    assert_int_equal(status_with("--fail-on lost,unchecked"), 0);
}

static int status_suppressing(const char *lines) {
    output_of("printf '%s' > known", lines);
    return status_with("--fail-on lost --suppressions known");
}

static void a_suppressed_site_passes_and_is_marked(void **state) {
    output_of("$TENURE run -o recording " LISTS);
    const char *matching[] = {"leak:lost",
                              "leak:^list_of$",
                              "leak:l*t_o",
                              "leak:shapes.c",
                              "leak:programs/shapes$",
                              "# known\\rleak:other\\rleak:list_of\\r",
                              "\\357\\273\\277# known\\r\\n\\r\\n  Leak : list_of \\r\\n"};
    for (size_t i = 0; i < COUNT(matching); i++) {
        assert_string_equal(text("%s %d", matching[i], status_suppressing(matching[i])),
                            text("%s 0", matching[i]));
    }
    assert_contains(output_of("$TENURE report recording --suppressions known"), "[suppressed]");
    assert_true(
        flag_of(site_in(only_process_in("--suppressions known recording"), "lost"), "suppressed"));
    const char *others[] = {"", "leak:^ist_of", "leak:list_o$", "leak:l?st_of", "#leak:lost"};
    for (size_t i = 0; i < COUNT(others); i++) {
        assert_string_equal(text("%s %d", others[i], status_suppressing(others[i])),
                            text("%s 1", others[i]));
    }
}

static void a_wrong_file_is_refused_by_line(void **state) {
    output_of("printf 'leak:a\\nrace:b\\n' > known; printf 'leak:\\n' > empty");
    assert_refused(run("$TENURE report . --suppressions known"), 2, "line 2 of known is 'race:b'");
    assert_refused(run("$TENURE report . --suppressions empty"), 2, "line 1 of empty");
    output_of("printf '# 1\\r# 2\\r\\n\\rleak' > mixed");
    assert_refused(run("$TENURE report . --suppressions mixed"), 2, "line 4 of mixed is 'leak'");
    assert_refused(run("$TENURE report . --suppressions missing"), 2, "cannot read missing");
    assert_refused(run("$TENURE report . --suppressions ."), 2, "Is a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_lost_site_fails_from_the_least_size_on),
        TEST(run_is_a_gate_too_and_the_program_s_failure_comes_first),
        TEST(a_gate_that_could_not_look_says_so),
        TEST(unchecked_passes_what_was_checked_and_ignores_small_helpers),
        TEST(unchecked_fails_a_large_process_that_was_too_brief),
        TEST(a_suppressed_site_passes_and_is_marked),
        TEST(a_wrong_file_is_refused_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
