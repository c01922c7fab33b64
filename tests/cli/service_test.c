/* A service with two leaks among bigger, healthy uses of memory, from start to report. */
#include <signal.h>
#include <string.h>

#include "tests/support/harness.h"

#define SERVICE "$ROOT/tests/programs/service $ROOT/tests/programs "

static void check_verdicts(json_t *process) {
    assert_string_equal(string_of(item_of(process, "sites", 0), "site"), "open_session");
    assert_string_equal(string_of(item_of(process, "sites", 1), "site"), "parse_header");
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        const char *verdict = string_of(item_of(process, "sites", i), "verdict");
        assert_true((strcmp(verdict, "growing") == 0) == (i < 2));
    }
    const char *steady[] = {"cache_page", "load_dictionary", "queue_row", "import_contacts"};
    for (size_t i = 0; i < COUNT(steady); i++) {
        assert_string_equal(string_of(site_in(process, steady[i]), "verdict"), "steady");
    }
    assert_null(site_or_null(process, "xmalloc"));

    json_t *imported = site_in(process, "import_contacts");
    json_t *frame = item_of(imported, "stack", 0);
    json_t *thread = item_of(imported, "threads", 0);
    assert_string_equal(string_of(frame, "module"), "import_contacts.so");
    assert_true(flag_of(frame, "unloaded"));
    assert_string_equal(string_of(thread, "name"), "importer");
    assert_true(flag_of(thread, "exited"));
}

static void check_reach(json_t *process, const char *printed) {
    const char *roots[][2] = {{"open_session", "g_sessions"},
                              {"cache_page", "g_cache"},
                              {"load_dictionary", "g_words"},
                              {"queue_row", "g_batch"}};
    for (size_t i = 0; i < COUNT(roots); i++) {
        assert_held(site_in(process, roots[i][0]), "global", roots[i][1]);
    }
    assert_string_equal(string_of(site_in(process, "parse_header"), "reach"), "lost");
    assert_string_equal(string_of(site_in(process, "import_contacts"), "reach"), "lost");
    assert_contains(printed, "held by g_sessions → 1");
    assert_contains(printed, " × open_session\n");
}

/* A fixed interval and seed make the samples the same in every run. */
#define RECORD DRIVEN "$TENURE run -o recording --interval 32k --seed 1 "

static void the_report_names_both_leaks_and_nothing_else(void **state) {
    outcome result = run(RECORD SERVICE "8");
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "MB/s   open_session  service.c:");
    assert_contains(result.err, "[thread importer exited]");
    assert_true(count_of(result.err, "\n") <= 26);
    assert_string_equal(output_of("$TENURE report recording | "
                                  "LC_ALL=C.UTF-8 sed -n '/.\\{101\\}/p'"),
                        "");

    json_t *process = only_process_in("recording");
    check_verdicts(process);
    check_reach(process, result.err);
    json_t *truth = parse_json(result.out);
    const char *name = NULL;
    json_t *bytes = NULL;
    json_object_foreach(truth, name, bytes) {
        assert_near(number_of(site_in(process, name), "live_bytes"), json_number_value(bytes),
                    0.25);
    }
    assert_int_equal(number_of(site_in(process, "format_reply"), "live_bytes"), 0);
    assert_int_equal(number_of(site_in(process, "render_preview"), "live_bytes"), 0);
    assert_int_equal(run("$TENURE report recording --fail-on growing").status, 1);

    output_of("cat recording/*/*.jfr > joined.jfr");
    assert_true(json_equal(only_process_in("joined.jfr"), process));
    assert_int_equal(run("$TENURE report --fail-on growing $(ls recording/*/* | tail -1)").status,
                     0);
}

static void the_same_leaks_are_found_after_sigkill(void **state) {
    assert_int_equal(run(RECORD "--no-report --budget 5 " SERVICE "8 killed").status,
                     128 + SIGKILL);
    json_t *process = only_process_in("recording");
    assert_string_equal(string_of(process, "end"), "cut");
    check_verdicts(process);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_report_names_both_leaks_and_nothing_else),
        TEST(the_same_leaks_are_found_after_sigkill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
