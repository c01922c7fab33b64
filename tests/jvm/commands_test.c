/* The commands, on two recordings of Leak.java. */
#include <string.h>

#include "tests/support/harness.h"

#define MULTI "$ROOT/tests/recordings/jdk17-multi.jfr"
#define EXITED "$ROOT/tests/recordings/jdk25-exited.jfr"
#define NATIVE "$ROOT/tests/recordings/format-1.jfr"

static json_t *top_of(const char *arguments) {
    return parse_json(output_of("$TENURE top --json %s", arguments));
}

static json_t *function_in(json_t *top, const char *name) {
    for (size_t i = 0; i < size_of(top, "functions"); i++) {
        if (strcmp(string_of(item_of(top, "functions", i), "function"), name) == 0) {
            return item_of(top, "functions", i);
        }
    }
    fail_msg("top has no function %s", name);
    return NULL;
}

static void assert_unknown(json_t *object, const char *name) {
    assert_true(json_is_null(json_object_get(object, name)));
}

static void the_report_counts_the_latest_dump_and_names_the_static_field(void **state) {
    json_t *process = only_process_in(MULTI);
    json_t *site = site_in(process, "Leak.leakEntry");
    assert_int_equal(number_of(process, "live_samples"), 179);
    assert_int_equal(size_of(process, "sites"), 1);
    assert_int_equal(number_of(site, "unweighted_samples"), 179);
    assert_string_equal(string_of(site, "type"), "byte[]");
    assert_int_equal(number_of(item_of(site, "stack", 0), "line"), 22);
    assert_string_equal(string_of(item_of(site, "stack", 1), "function"), "Leak.work");
    assert_held(site, "global", "Leak.CACHE");
    assert_contains(string_of(json_object_get(site, "root"), "description"), "Thread Name: main");
    assert_string_equal(string_of(item_of(site, "chain", 0), "field"), "entries");
    assert_string_equal(string_of(item_of(site, "chain", 2), "name"), "java.lang.Object[]");
    assert_contains(output_of("$TENURE report " MULTI), "held by Leak.CACHE → Leak$Cache.entries");

    site = site_in(only_process_in("--at 0 " MULTI), "Leak.leakEntry");
    assert_int_equal(number_of(site, "unweighted_samples"), 85);
    assert_held(site, "global", "Leak.CACHE");
}

static void no_size_or_verdict_is_made_up(void **state) {
    const char *files[] = {MULTI, EXITED};
    for (size_t i = 0; i < COUNT(files); i++) {
        json_t *report = report_on(files[i]);
        json_t *site = site_in(process_in(report, 0), "Leak.leakEntry");
        assert_contains(json_string_value(item_of(report, "warnings", 0)), "no weights");
        assert_false(flag_of(process_in(report, 0), "has_weights"));
        assert_string_equal(string_of(site, "verdict"), "unknown");
        assert_unknown(process_in(report, 0), "live_bytes");
        assert_unknown(site, "live_bytes");
        assert_unknown(site, "live_bytes_high");
        assert_unknown(site, "held_bytes");
        const char *shown =
            output_of("cp %s app.jfr; $TENURE report app.jfr; $TENURE top app.jfr", files[i]);
        assert_int_equal(count_of(shown, "no weights"), 2);
        assert_lacks(shown, " B");
        assert_lacks(shown, "±");
    }
}

static void an_object_s_size_is_given_only_if_the_jvm_gave_it(void **state) {
    json_t *sized = item_of(site_in(only_process_in(EXITED), "Leak.leakEntry"), "chain", 3);
    assert_int_equal(number_of(sized, "object_bytes"), 16400);
    assert_unknown(item_of(site_in(only_process_in(MULTI), "Leak.leakEntry"), "chain", 3),
                   "object_bytes");
}

static void a_sample_without_a_path_is_not_called_lost(void **state) {
    json_t *site = site_in(only_process_in(EXITED), "Leak.main");
    assert_string_equal(string_of(site, "reach"), "unknown");
    assert_unknown(site, "root");
}

static void top_shares_are_of_samples(void **state) {
    json_t *top = top_of(EXITED);
    assert_string_equal(string_of(top, "unit"), "samples");
    assert_int_equal(number_of(top, "total"), 180);
    assert_near(number_of(function_in(top, "Leak.leakEntry"), "exclusive_percent"),
                100 * 179 / 180.0, 1e-6);
    assert_int_equal(number_of(top_of("--thread short-lived-1 " EXITED), "total"), 69);
    assert_refused(run("$TENURE top --thread nobody " EXITED), 3, "short-lived-");
    assert_refused(run("$TENURE report --type Nothing " EXITED), 3, "byte[]");
}

/* In each of its three chunks it waits about 30 ms, and churns twice as much as it leaks. */
static void waits_and_allocations_add_up_over_the_chunks(void **state) {
    assert_near(number_of(function_in(top_of("--by wait " MULTI), "Leak.contend"), "exclusive"),
                0.09, 0.1);
    json_t *top = top_of("--by allocated " MULTI);
    assert_string_equal(string_of(top, "unit"), "bytes");
    assert_near(number_of(top, "total"), 1800 * 3 * 16400.0, 0.1);
    assert_true(number_of(function_in(top, "Leak.churn"), "exclusive") >
                number_of(function_in(top, "Leak.leakEntry"), "exclusive"));
}

static void the_other_commands_say_which_ones_read_it(void **state) {
    const char *commands[] = {"locks", "usage", "diff " EXITED};
    for (size_t i = 0; i < COUNT(commands); i++) {
        assert_refused(run("$TENURE %s " MULTI, commands[i]), 3, "'tenure report'");
    }
}

static void samples_are_never_added_to_bytes(void **state) {
    output_of("cp " NATIVE " " MULTI " .");
    json_t *top = top_of(".");
    assert_int_equal(number_of(top, "total"), number_of(top_of(NATIVE), "total"));
    assert_contains(output_of("$TENURE top . --json | jq -r '.warnings[]'"), "left out");
    const char *shown = output_of("$TENURE report .");
    assert_contains(shown, "Leak.leakEntry");
    assert_contains(shown, "keep_small_blocks");
}

/* The new name is as long as the old, so the file stays whole. */
static void async_profilers_events_are_said_to_be_unread(void **state) {
    const char *sentence = "has async-profiler's LiveObject events, which tenure does not read";
    output_of("LC_ALL=C sed s/jdk.OldObjectSample/profiler.LiveObject/ " EXITED " >live.jfr");
    assert_refused(run("$TENURE report live.jfr"), 3, sentence);
    assert_contains(output_of("cat " EXITED " live.jfr >both.jfr; $TENURE report both.jfr 2>&1"),
                    sentence);
    assert_lacks(output_of("$TENURE report " EXITED " 2>&1"), "async-profiler");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_report_counts_the_latest_dump_and_names_the_static_field),
        TEST(no_size_or_verdict_is_made_up),
        TEST(an_object_s_size_is_given_only_if_the_jvm_gave_it),
        TEST(a_sample_without_a_path_is_not_called_lost),
        TEST(top_shares_are_of_samples),
        TEST(waits_and_allocations_add_up_over_the_chunks),
        TEST(the_other_commands_say_which_ones_read_it),
        TEST(samples_are_never_added_to_bytes),
        TEST(async_profilers_events_are_said_to_be_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
