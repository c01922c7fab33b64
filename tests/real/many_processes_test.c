/* A build that starts a thousand short processes. */
#include <stdlib.h>

#include "tests/real/both_forms.h"

enum { TARGETS = 1000, MAX_LINES = 100 };

/* Returns what was printed on standard error. */
static const char *check_build(const char *options, double cap) {
    output_of("echo 'all: $(shell seq -f %%g.out %d) ; @cat $^ | wc -l\n"
              "%%.out: ; @cp line $@' >Makefile; echo built >line",
              TARGETS);
    outcome result = run("$TENURE run -o recording %s -- make -j4", options);
    assert_int_equal(result.status, 0);
    assert_int_equal(strtol(result.out, NULL, 10), TARGETS);
    const char *bytes = output_of("find recording -type f -exec cat {} + | wc -c");
    assert_between(strtod(bytes, NULL), 1, cap);

    const char *report = output_of("$TENURE report recording 2>&1");
    assert_contains(report, "make (pid");
    assert_between(count_of(report, "\n"), 1, MAX_LINES);
    return result.err;
}

static void every_process_is_in_one_short_report(void **state) {
    const char *report = check_build(EVERY_FEATURE, 64 << 20);
    assert_int_equal(count_of(report, "Not shown: "), 1);
    assert_between(count_of(report, "\n"), 1, MAX_LINES);
    assert_true(size_of(report_on("recording"), "processes") > TARGETS);
}

static void a_small_cap_holds_and_keeps_the_build_s_own_process(void **state) {
    assert_string_equal(check_build(PRODUCTION " --max-disk 2M", 2 << 20), "");
    assert_between(size_of(report_on("recording"), "processes"), 1, TARGETS / 2.0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_process_is_in_one_short_report),
        TEST(a_small_cap_holds_and_keeps_the_build_s_own_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
