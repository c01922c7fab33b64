/* What the report says of real programs in which it could mislead. */
#include "tests/support/harness.h"

static json_t *record_program(const char *program, const char *options, const char *situation) {
    output_of(DRIVEN "$TENURE run --seed 1 --interval 8k %s "
                     "-o recording -- %s %s",
              options, program, situation);
    return process_in(report_on("recording"), 0);
}

static json_t *record(const char *options, const char *situation) {
    return record_program("$ROOT/tests/analysis/situations", options, situation);
}

/* On one line, since sentences are wrapped. */
static const char *words_of(const char *options) {
    return output_of("$TENURE report recording %s | tr -s ' \\n' ' '", options);
}

static outcome gate(void) {
    return run("$TENURE report recording --fail-on growing");
}

static const char *verdict_of(json_t *process, const char *name) {
    return string_of(site_in(process, name), "verdict");
}

static bool is_null(json_t *object, const char *name) {
    return json_is_null(json_object_get(object, name));
}

static void a_site_that_replaces_a_cache_is_not_growing(void **state) {
    json_t *process = record("--no-report", "replaced");
    json_t *taker = site_in(process, "put");
    assert_string_equal(string_of(taker, "verdict"), "steady");
    assert_string_equal(string_of(taker, "replaces"), "put");
    assert_true(is_null(item_of(process, "sites", 1), "replaces"));
    assert_contains(words_of(""), "replaces put ← warm_up, which gives up as much");
    assert_int_equal(gate().status, 0);
}

static void a_leak_that_pushes_a_cache_out_is_growing(void **state) {
    const char *const runs[][2] = {{"--no-report", "pushed_by_other_sizes"},
                                   {"--no-report", "pushed_while_refilled"},
                                   {"", "pushed_by_like_sizes"}};
    for (size_t i = 0; i < COUNT(runs); i++) {
        json_t *process = record(runs[i][0], runs[i][1]);
        assert_string_equal(verdict_of(process, "keep_cursor"), "growing");
        assert_true(is_null(site_in(process, "keep_cursor"), "replaces"));
        output_of("rm -r recording");
    }
}

static void like_sizes_alone_do_not_make_a_site_steady(void **state) {
    json_t *process = record("--no-report", "pushed_by_like_sizes");
    assert_string_equal(verdict_of(process, "keep_cursor"), "unknown");
    assert_string_equal(string_of(process, "conclusion"), "undecided");
    assert_contains(gate().err, "has no verdict on ");
    assert_contains(words_of(""), "a leak could also be pushing those out");
}

static void a_rise_without_a_verdict_is_told_everywhere(void **state) {
    json_t *process = record("", "late_load");
    assert_string_equal(string_of(process, "conclusion"), "risen");
    assert_string_equal(verdict_of(process, "load_late"), "unknown");
    assert_near(number_of(site_in(process, "load_late"), "risen_bytes"), 1e7, 0.1);
    assert_between(number_of(process, "record_longer_s"), 8, 10);
    const char *words = words_of("--html page.html");
    assert_contains(words, "load_late rose by ");
    assert_contains(words, " s longer to tell.");
    assert_lacks(words, "no site is growing");
    assert_contains(output_of("cat page.html"), "load_late rose by ");
    assert_int_equal(gate().status, 0);
    assert_contains(gate().err, "load_late rose by ");
    output_of("$TENURE export recording --format prometheus -o - | "
              "grep '^tenure_site_risen_bytes.*load_late.* [1-9]'");
}

static void a_leak_whose_traffic_has_paused_is_still_growing(void **state) {
    json_t *process = record("", "paused");
    json_t *leak = site_in(process, "keep_cursor");
    assert_string_equal(string_of(leak, "verdict"), "growing");
    assert_near(number_of(leak, "growth_bytes_per_s"), 5e5, 0.15);
    assert_between(number_of(leak, "paused_s"), 10, 20);
    assert_contains(words_of(""), "It has been idle since ");
}

static void after_a_long_pause_it_is_unknown_and_never_steady(void **state) {
    json_t *process = record("", "long_idle");
    assert_string_equal(verdict_of(process, "keep_cursor"), "unknown");
    assert_contains(words_of(""), "keep_cursor rose by ");
}

static void a_load_before_light_traffic_is_not_accused(void **state) {
    assert_string_equal(verdict_of(record("", "loaded"), "keep_cursor"), "unknown");
}

static void a_process_whose_resident_memory_climbs_is_not_idle(void **state) {
    assert_string_equal(string_of(record("", "touched"), "conclusion"), "resident_growing");
}

static void one_flush_is_no_evidence_of_a_bound(void **state) {
    json_t *site = site_in(record("", "flushed"), "keep_cursor");
    assert_string_equal(string_of(site, "verdict"), "unknown");
    assert_near(number_of(site, "risen_bytes"), 2.2e6, 0.3);
}

static void a_function_whose_callers_all_keep_the_memory_is_no_wrapper(void **state) {
    assert_string_equal(verdict_of(record("", "logged"), "log_event"), "growing");
}

static void seven_large_buffers_are_a_leak_and_no_pool(void **state) {
    json_t *leak = site_in(record("", "few_buffers"), "export_report");
    assert_string_equal(string_of(leak, "verdict"), "growing");
    assert_true(is_null(leak, "pool_piece_bytes"));
}

static void a_site_shows_a_stack_with_live_bytes_and_its_peak(void **state) {
    json_t *site = site_in(record("", "freed_midway"), "put");
    assert_near(number_of(site, "live_bytes"), 1e5, 0.6);
    assert_string_equal(string_of(item_of(site, "stack", 1), "function"), "keep_a_few");
    const char *words = words_of("");
    assert_contains(words, "FREED PEAK SITE");
    assert_contains(words, " MB put ");
    assert_lacks(words, "shutdown");
}

static void a_site_that_the_shutdown_freed_is_listed(void **state) {
    json_t *process = record("", "exits");
    assert_near(number_of(site_in(process, "put"), "bytes_before_shutdown"), 2e7, 0.1);
    assert_contains(words_of(""), " MB* put ");
    assert_contains(words_of(""), "before the shutdown freed it");
}

static void an_exec_is_no_shutdown(void **state) {
    record("", "execs");
    assert_contains(words_of(""), " MB* put ");
    assert_lacks(words_of(""), "shutdown");
}

static void assert_sites_are_the_programs_own(json_t *process) {
    const char *const leaks[] = {"core::Audit::add", "resolve", "log_in", "new_session",
                                 "take_slot"};
    for (size_t i = 0; i < COUNT(leaks); i++) {
        assert_string_equal(verdict_of(process, leaks[i]), "growing");
    }
    assert_null(site_or_null(process, "obtain"));
}

static void sites_are_the_programs_own_lines(void **state) {
    json_t *process = record("", "names");
    assert_sites_are_the_programs_own(process);
    assert_string_equal(verdict_of(process, "first_leak"), "growing");
    assert_int_equal(number_of(site_in(process, "take_slot"), "pool_piece_bytes"), 65536);
    assert_int_equal(count_of(words_of(""), "the caller shown may be innocent"), 1);
    assert_lacks(words_of(""), "no debug information");
    assert_lacks(output_of("$TENURE top recording --no-wrappers"), "obtain");
}

static void without_debug_information_merged_sites_are_told_once(void **state) {
    output_of("objcopy --strip-debug $ROOT/tests/analysis/situations bare");
    json_t *process = record_program("./bare", "", "names");
    assert_sites_are_the_programs_own(process);
    assert_true(flag_of(site_in(process, "both_leaks"), "may_be_merged"));
    assert_int_equal(count_of(words_of(""), "no debug information"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_site_that_replaces_a_cache_is_not_growing),
        TEST(a_leak_that_pushes_a_cache_out_is_growing),
        TEST(like_sizes_alone_do_not_make_a_site_steady),
        TEST(a_rise_without_a_verdict_is_told_everywhere),
        TEST(a_leak_whose_traffic_has_paused_is_still_growing),
        TEST(after_a_long_pause_it_is_unknown_and_never_steady),
        TEST(a_load_before_light_traffic_is_not_accused),
        TEST(a_process_whose_resident_memory_climbs_is_not_idle),
        TEST(one_flush_is_no_evidence_of_a_bound),
        TEST(a_function_whose_callers_all_keep_the_memory_is_no_wrapper),
        TEST(seven_large_buffers_are_a_leak_and_no_pool),
        TEST(a_site_shows_a_stack_with_live_bytes_and_its_peak),
        TEST(a_site_that_the_shutdown_freed_is_listed),
        TEST(an_exec_is_no_shutdown),
        TEST(sites_are_the_programs_own_lines),
        TEST(without_debug_information_merged_sites_are_told_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
