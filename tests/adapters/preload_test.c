/* Unmodified programs under `tenure run`. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/harness.h"

#define RECORD "$TENURE run --no-report -o recording "
#define PROGRAMS "$ROOT/tests/programs/"
#define JEMALLOC "LD_PRELOAD=libjemalloc.so.2 "

static json_t *check_forms(const char *command, const char *const *forms) {
    output_of("%s", command);
    json_t *process = only_process_in("recording");
    for (; *forms; forms++) {
        json_t *site = site_in(process, text("by_%s", *forms));
        assert_string_equal(string_of(site, "heap"), "malloc");
        assert_string_equal(text("%s %.0f", *forms, number_of(site, "live_bytes")),
                            text("%s %d", *forms, 60 * 1024));
        assert_int_equal(number_of(site, "live_objects"), 60);
        assert_near(number_of(site, "allocated_bytes"), 100 * 1024, 0.02);
    }
    return process;
}

static const char *const c_forms[] = {
    "malloc",         "calloc", "realloc", "reallocarray",   "memalign", "aligned_alloc",
    "posix_memalign", "valloc", "strdup",  "failed_realloc", NULL};

static const char *const cxx_forms[] = {"new",
                                        "sized",
                                        "array",
                                        "nothrow",
                                        "nothrow_array",
                                        "aligned",
                                        "aligned_array",
                                        "aligned_nothrow",
                                        "aligned_nothrow_array",
                                        NULL};

static void every_c_form_is_counted_once_on_glibc(void **state) {
    json_t *process = check_forms(RECORD PROGRAMS "scenarios forms", c_forms);
    assert_int_equal(size_of(process, "sites"), COUNT(c_forms) - 1); /* and nothing of tenure's */
    assert_int_equal(number_of(process, "cut_stacks"), 0);
}

static void every_c_form_is_counted_once_on_jemalloc(void **state) {
    check_forms(JEMALLOC RECORD PROGRAMS "scenarios forms", c_forms);
}

static void check_cxx(const char *command) {
    json_t *process = check_forms(text("%s | grep -x threw", command), cxx_forms);
    json_t *site = site_in(process, "shop::Basket<std::__cxx11::basic_string<char, "
                                    "std::char_traits<char>, std::allocator<char> > >::add");
    assert_int_equal(number_of(site, "live_objects"), 30);
    assert_contains(output_of("$TENURE report --all recording"),
                    "shop::Basket<>::add  operators.cc:");
}

static void every_form_of_new_is_counted_once_on_libstdcxx(void **state) {
    check_cxx(RECORD PROGRAMS "operators");
}

static void every_form_of_new_is_counted_once_on_jemalloc(void **state) {
    check_cxx(JEMALLOC RECORD PROGRAMS "operators");
}

static void a_cxx_plugin_of_a_c_program_allocates_and_throws(void **state) {
    check_cxx(RECORD PROGRAMS "scenarios plugin " PROGRAMS "cxx_plugin.so");
}

static void a_plugin_s_every_form_reaches_the_program_s_own_new(void **state) {
    output_of(RECORD PROGRAMS "own_new " PROGRAMS "cxx_plugin.so");
    json_t *site = site_in(only_process_in("recording"), "by_nothrow_array");
    assert_int_equal(number_of(site, "live_bytes"), 60 * (1024 + 16));
}

static void failures_count_nothing_and_claimed_slack_counts(void **state) {
    long bytes = strtol(output_of(RECORD PROGRAMS "scenarios odd-sizes"), NULL, 10);
    json_t *site = site_in(only_process_in("recording"), "odd_sizes");
    assert_int_equal(number_of(site, "live_bytes"), bytes);
    assert_int_equal(number_of(site, "live_objects"), 2);
}

static void allocations_before_the_constructor_are_seen(void **state) {
    output_of("LD_PRELOAD=" PROGRAMS "early_library.so " RECORD PROGRAMS "scenarios small");
    json_t *site = site_in(only_process_in("recording"), "allocate_early");
    assert_int_equal(number_of(site, "live_bytes"), 4321);
    assert_true(flag_of(site, "stack_is_cut"));
}

static void a_host_gets_a_thread_only_once_it_has_one_of_its_own(void **state) {
    const char *command = RECORD "--rotate 1ms --background %s " PROGRAMS "scenarios threads";
    assert_string_equal(output_of(command, "auto"), "1\n3\n");
    assert_true(number_of(only_process_in("recording"), "chunks") > 2);
    assert_string_equal(output_of(command, "never"), "1\n2\n");
    assert_string_equal(output_of(command, "always"), "2\n3\n");
}

static void fork_and_exec_are_followed(void **state) {
    output_of(RECORD PROGRAMS "scenarios exec");
    json_t *report = report_on("recording");
    json_t *first = process_in(report, 0);
    json_t *child = process_in(report, 1);
    json_t *second = process_in(report, 2);
    assert_int_equal(size_of(report, "processes"), 3);
    assert_string_equal(string_of(first, "end"), "exec");
    assert_int_equal(number_of(first, "live_bytes"), 1000 + 60 * 1024);
    assert_string_equal(string_of(child, "end"), "exited");
    assert_int_equal(number_of(child, "live_bytes"), 60 * 1024);
    assert_string_equal(string_of(second, "end"), "exited");
    assert_int_equal(number_of(second, "live_bytes"), 1000);
    assert_true(number_of(first, "pid") == number_of(second, "pid"));
}

static void a_shell_and_its_children_do_not_read_as_killed(void **state) {
    output_of(RECORD "sh -c '(true); /bin/true; ls | wc -l; exec /bin/true'");
    output_of(RECORD PROGRAMS "scenarios quick-exit");
    const char *report = output_of("$TENURE report --json recording");
    assert_lacks(report, "\"cut\"");
    assert_true(count_of(report, "\"exited\",") >= 5);
}

static void a_small_helper_s_missing_symbols_are_not_mentioned(void **state) {
    assert_lacks(run("$TENURE run sh -c '" PROGRAMS "scenarios callocs; true'").err, "is stripped");
}

static void a_failed_exec_is_not_the_end(void **state) {
    assert_int_equal(run("exec " RECORD PROGRAMS "scenarios failed-exec").status, 137);
    assert_string_equal(string_of(only_process_in("recording"), "end"), "cut");
}

static void the_burst_that_kills_a_process_is_on_disk(void **state) {
    outcome result = run("exec $TENURE run -o recording --rotate 1h " PROGRAMS "scenarios burst");
    assert_int_equal(result.status, 137);
    assert_contains(result.err, "was killed by SIGKILL");
    json_t *site = site_in(only_process_in("recording"), "burst_and_die");
    assert_between(number_of(site, "live_bytes"), 0.85 * (300 << 20), 300 << 20);
}

static void recording_goes_on_after_privileges_are_dropped(void **state) {
    if (geteuid() != 0) {
        skip();
    }
    output_of("chmod 755 . && " RECORD PROGRAMS "scenarios nobody");
    json_t *report = report_on("recording");
    assert_int_equal(number_of(site_in(process_in(report, 0), "keep_small_blocks"), "live_bytes"),
                     1000);
    assert_int_equal(number_of(site_in(process_in(report, 1), "by_malloc"), "live_objects"), 60);
    assert_string_equal(output_of("find recording/* ! -uid 65534"), "");
}

static void a_host_that_sets_its_own_capabilities_can_change_its_group(void **state) {
    if (geteuid() != 0) {
        skip();
    }
    output_of(RECORD "--background always setpriv --reuid 65534 --regid 65534 --clear-groups true");
}

static void an_allocator_that_calls_its_own_malloc_is_counted_once(void **state) {
    output_of("LD_PRELOAD=" PROGRAMS "layered_allocator.so " RECORD
              "--seed 1 --interval 16k " PROGRAMS "scenarios callocs");
    json_t *process = only_process_in("recording");
    assert_near(number_of(process, "live_bytes"), 50e6, 0.1);
    assert_int_equal(size_of(process, "sites"), 1);
}

static void a_host_that_has_slowed_down_still_writes_chunks(void **state) {
    output_of(RECORD "--rotate 20ms " PROGRAMS "scenarios slow");
    assert_true(number_of(only_process_in("recording"), "chunks") >= 8);
}

static void an_exit_from_a_handler_inside_a_hook_is_recorded(void **state) {
    if (strstr(output_of(RECORD "--rotate 1h " PROGRAMS "scenarios handler recording"),
               "no dnotify")) {
        skip();
    }
    assert_string_equal(string_of(only_process_in("recording"), "end"), "exited");
}

static void a_stray_stop_does_not_end_the_preloaded_recording(void **state) {
    output_of(RECORD PROGRAMS "scenarios stop");
    assert_int_equal(number_of(only_process_in("recording"), "live_bytes"), 1000);
}

static void a_sanitized_program_runs_unrecorded(void **state) {
    const char *sanitizers[] = {"address", "thread"};
    for (size_t i = 0; i < COUNT(sanitizers); i++) {
        output_of("echo 'int main(void) { return 7; }' | cc -x c -fsanitize=%s -", sanitizers[i]);
        assert_refused(run(RECORD "./a.out"), 7, "built with a sanitizer");
    }
}

static void the_report_says_why_it_saw_almost_nothing(void **state) {
    assert_contains(run("$TENURE run " PROGRAMS "own_malloc").err,
                    "own_malloc has an allocator linked into it (it defines malloc)");
    assert_contains(run("$TENURE run " PROGRAMS "scenarios mmap").err, "67.1 MB mappings");
    assert_lacks(run("$TENURE run " PROGRAMS "scenarios small").err, "warning");
}

static void no_hook_calls_malloc_even_to_rotate(void **state) {
    output_of("TENURE_OPTIONS=rotate=1ms,max-disk=64k " PROGRAMS "embedded_malloc");
    assert_true(number_of(only_process_in("tenure-recording"), "chunks") > 2);
}

static void a_host_that_cannot_be_recorded_runs_on_after_one_line(void **state) {
    const char *command = "LD_PRELOAD=$ROOT/dist/lib/libtenure_preload.so TENURE_OPTIONS=%s "
                          "/bin/sh -c 'echo alive; exit 7'";
    outcome result = run(command, "directory=/dev/null/x");
    assert_refused(result, 7,
                   "tenure: not recording sh: cannot write in /dev/null/x: Not a directory");
    assert_string_equal(result.out, "alive\n");
    assert_refused(run(command, "interval=lots"), 7, "interval is 'lots'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_c_form_is_counted_once_on_glibc),
        TEST(every_c_form_is_counted_once_on_jemalloc),
        TEST(every_form_of_new_is_counted_once_on_libstdcxx),
        TEST(every_form_of_new_is_counted_once_on_jemalloc),
        TEST(a_cxx_plugin_of_a_c_program_allocates_and_throws),
        TEST(a_plugin_s_every_form_reaches_the_program_s_own_new),
        TEST(failures_count_nothing_and_claimed_slack_counts),
        TEST(allocations_before_the_constructor_are_seen),
        TEST(a_host_gets_a_thread_only_once_it_has_one_of_its_own),
        TEST(fork_and_exec_are_followed),
        TEST(a_shell_and_its_children_do_not_read_as_killed),
        TEST(a_small_helper_s_missing_symbols_are_not_mentioned),
        TEST(a_failed_exec_is_not_the_end),
        TEST(the_burst_that_kills_a_process_is_on_disk),
        TEST(recording_goes_on_after_privileges_are_dropped),
        TEST(a_host_that_sets_its_own_capabilities_can_change_its_group),
        TEST(an_allocator_that_calls_its_own_malloc_is_counted_once),
        TEST(a_host_that_has_slowed_down_still_writes_chunks),
        TEST(an_exit_from_a_handler_inside_a_hook_is_recorded),
        TEST(a_stray_stop_does_not_end_the_preloaded_recording),
        TEST(a_sanitized_program_runs_unrecorded),
        TEST(the_report_says_why_it_saw_almost_nothing),
        TEST(no_hook_calls_malloc_even_to_rotate),
        TEST(a_host_that_cannot_be_recorded_runs_on_after_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
