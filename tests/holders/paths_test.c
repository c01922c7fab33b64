/* The search through glibc's heap, in preloaded programs. */
#include <string.h>

#include "tests/support/harness.h"

#define SHAPES "$ROOT/tests/programs/shapes "

static const char *printed;

static json_t *record(const char *options, const char *shape) {
    outcome result =
        run("rm -rf recording; $TENURE run -o recording %s " SHAPES "%s", options, shape);
    assert_int_equal(result.status, 0);
    printed = result.err;
    return only_process_in("recording");
}

static double bytes_of(json_t *process, const char *name, const char *field) {
    double sum = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        json_t *site = item_of(process, "sites", i);
        sum += strcmp(string_of(site, "site"), name) == 0
                   ? json_number_value(json_object_get(site, field))
                   : 0;
    }
    return sum;
}

static void every_shape_is_held_and_lost_as_it_was_made(void **state) {
    const struct {
        const char *shape, *kind, *root;
    } cases[] = {
        {"lists", "global", "g_kept"},
        {"cycles", "global", "g_static"},
        {"trees", "global", "forest"},
        {"interior", "global", "g_static"},
        {"freed_holders", "global", "g_kept"},
        {"mapped_blocks", "global", "g_kept"},
        {"own_mapping", "mapping", NULL},
        {"protected_pages", "mapping", NULL},
        {"resized", "global", "g_kept"},
        {"thread_locals", "stack", "keeper"},
        {"exited_threads", "global", "g_kept"},
        {"unjoined_thread", "thread-local", NULL},
        {"exit_from_a_function", "stack", "shapes"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        print_message("%s\n", cases[i].shape);
        json_t *process = record("--interval 1", cases[i].shape);
        assert_held(site_in(process, "held"), cases[i].kind, cases[i].root);
        assert_true(bytes_of(process, "held", "held_bytes") ==
                    bytes_of(process, "held", "live_bytes"));
        assert_true(bytes_of(process, "lost", "lost_bytes") ==
                    bytes_of(process, "lost", "live_bytes"));
        assert_string_equal(string_of(site_in(process, "lost"), "reach"), "lost");
    }
}

/* Such an id, beside a pointer in the thread's descriptor, looks like the bounds of a stack. */
static void a_process_id_just_over_a_page_changes_nothing(void **state) {
    const char *with_id = "unshare -Urpf --mount-proc sh -c 'echo 4200 > "
                          "/proc/sys/kernel/ns_last_pid && %s'";
    if (run(with_id, "true").status != 0) {
        skip();
    }
    output_of(with_id, "$TENURE run -o recording " SHAPES "lists");
    assert_string_equal(string_of(site_in(only_process_in("recording"), "lost"), "reach"), "lost");
}

static void a_chain_folds_a_list_however_long(void **state) {
    record("", "lists");
    assert_contains(printed, "held by g_kept → 500 × held\n");
    json_t *site = site_in(
        record("--interval 64k --seed 1 --search-deadline 10m", "ten_million_links"), "held");
    assert_lacks(printed, "unknown");
    assert_int_equal(size_of(site, "chain"), 1);
    assert_near(number_of(item_of(site, "chain", 0), "count"), 1e7, 0.001);
    assert_string_equal(string_of(item_of(site, "chain", 0), "name"), "held");
}

static void a_chain_that_does_not_fold_is_cut_in_the_middle(void **state) {
    json_t *site = site_in(record("", "alternating"), "held");
    double objects = 0;
    size_t gaps = 0;
    for (size_t i = 0; i < size_of(site, "chain"); i++) {
        objects += number_of(item_of(site, "chain", i), "count");
        gaps += flag_of(item_of(site, "chain", i), "gap");
    }
    assert_between(objects, 990, 999);
    assert_int_equal(gaps, 1);
    assert_int_equal(size_of(site, "chain"), 22);
    assert_contains(printed, "held by g_kept → held → alternating → … 99");
}

static void roots_in_c_plus_plus_and_in_stripped_programs_are_named(void **state) {
    printed = run("$TENURE run $ROOT/tests/programs/containers").err;
    assert_contains(printed, "23% lost, 77% held by store::shelves");
    assert_contains(printed, "← lost ← main");
    output_of("cp " SHAPES "stripped && chmod u+w stripped && strip stripped && mkdir symbols && "
              "objcopy --only-keep-debug " SHAPES "symbols/stripped.debug");
    assert_contains(run("$TENURE run -o recording ./stripped lists").err, "held by stripped+0x");
    assert_held(site_in(only_process_in("--debug-dir symbols recording"), "held"), "global",
                "g_kept");
}

static void what_a_register_holds_is_not_called_lost(void **state) {
    json_t *process = record("", "in_a_register");
    assert_string_equal(string_of(site_in(process, "held"), "reach"), "unknown");
    assert_string_equal(string_of(site_in(process, "lost"), "reach"), "lost");
    assert_contains(printed, "100% perhaps lost");
}

static void nothing_that_is_held_in_an_odd_place_is_called_lost(void **state) {
    const char *shapes[] = {"handed_to_a_register", "on_a_signal_stack", "in_a_coroutine",
                            "in_an_exit_handler",   "in_a_shared_file",  "on_a_stack_left_by_fork"};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        outcome result = run("$TENURE run --interval 1 --fail-on lost " SHAPES "%s", shapes[i]);
        assert_true(strstr(result.err, " held  shapes.c") ||
                    strstr(result.err, "100 B that is only perhaps lost"));
        assert_lacks(result.err, "could not check");
        assert_lacks(result.err, "matched");
    }
}

static void beside_other_threads_the_search_comes_before_the_exit_handlers(void **state) {
    assert_contains(output_of("$TENURE run -o recording " SHAPES "exit_beside_a_thread"),
                    "-paths.jfr");
}

static void a_stale_pointer_into_a_list_is_not_taken_for_its_root(void **state) {
    const char *shapes[] = {"stale_pointers", "reused_buffer"};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        record("--interval 1", shapes[i]);
        assert_contains(printed, " held by g_kept → 500 × held\n");
        assert_lacks(printed, "%");
    }
}

static void a_second_credible_root_is_shown(void **state) {
    record("--interval 1", "two_globals");
    assert_contains(printed, " → 500 × held, and also by g_");
    assert_true(strstr(printed, "g_alias") && strstr(printed, "g_kept"));
    json_t *site = site_in(record("--interval 1", "two_lists"), "held");
    assert_contains(printed, "60% held by g_kept → 300 × held, 40% by g_alias\n");
    assert_false(flag_of(site, "roots_share_objects"));
}

static void a_short_run_of_one_size_keeps_its_sites_apart(void **state) {
    record("--interval 1", "like_sizes");
    assert_contains(printed, "held by g_kept → 3 × lost → like_sizes → held\n");
}

static void assert_unknown(json_t *process, const char *cause) {
    json_t *site = site_in(process, "held");
    assert_string_equal(string_of(site, "reach"), "unknown");
    assert_true(number_of(site, "live_bytes") > 0);
    assert_contains(printed, cause);
}

static void a_heap_that_cannot_be_trusted_is_unknown_and_says_why(void **state) {
    assert_unknown(record("", "own_break"), "the program calls sbrk");
    assert_unknown(record("", "filtered"), "seccomp filter");
    assert_unknown(record("", "damaged"), "it may be damaged");
    assert_unknown(record("", "not_inherited"), "MADV_DONTFORK");
    assert_unknown(record("", "wiped"), "MADV_WIPEONFORK");
    assert_unknown(record("--search-deadline 1ms", "ten_million_links"), "within the deadline");
}

static void memory_that_the_kernel_may_drop_hides_no_holder(void **state) {
    json_t *process = record("", "droppable");
    if (strstr(printed, "nothing is droppable")) {
        skip();
    }
    assert_string_equal(string_of(site_in(process, "lost"), "reach"), "lost");
}

static void only_the_reporting_form_searches_at_exit_by_default(void **state) {
    assert_string_equal(string_of(site_in(record("--no-report", "lists"), "lost"), "reach"),
                        "unknown");
    assert_string_equal(string_of(site_in(record("--no-paths", "lists"), "lost"), "reach"),
                        "unknown");
    assert_string_equal(string_of(site_in(record("--no-report --paths", "lists"), "lost"), "reach"),
                        "lost");
}

#define START_BUSY(options)                                                                       \
    "$TENURE run --no-report -o recording --interval 1 " options SHAPES "busy_threads & pid=$!; " \
    "until ls recording/*/*.jfr > /dev/null 2>&1; do sleep 0.05; done; "

static void a_busy_host_is_searched_on_request_and_never_notices(void **state) {
    output_of(
        START_BUSY("") "for i in 1 2 3 4 5 6 7 8; do $TENURE dump $pid --paths >> searched; done; "
                       "$TENURE dump $pid && touch stop && wait $pid");
    size_t answers = 0;
    for (int i = 1; i <= 8; i++) {
        json_t *process = only_process_in(text("$(sed -n %dp searched)", i));
        answers += bytes_of(process, "lost", "lost_bytes") >= 19000;
        assert_true(bytes_of(process, "held", "lost_bytes") == 0);
    }
    assert_true(answers > 0); /* on a busy machine, a thread can sit on an arena for too long */
    assert_contains(output_of("$TENURE report recording"), "before the last checkpoint.\n");
}

static void no_paths_forbids_a_request_too(void **state) {
    outcome result = run(START_BUSY(
        "--no-paths ") "$TENURE dump --paths $pid; status=$?; touch stop; wait; exit $status");
    assert_refused(result, 3, "--no-paths");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_shape_is_held_and_lost_as_it_was_made),
        TEST(a_process_id_just_over_a_page_changes_nothing),
        TEST(a_chain_folds_a_list_however_long),
        TEST(a_chain_that_does_not_fold_is_cut_in_the_middle),
        TEST(roots_in_c_plus_plus_and_in_stripped_programs_are_named),
        TEST(what_a_register_holds_is_not_called_lost),
        TEST(a_heap_that_cannot_be_trusted_is_unknown_and_says_why),
        TEST(nothing_that_is_held_in_an_odd_place_is_called_lost),
        TEST(beside_other_threads_the_search_comes_before_the_exit_handlers),
        TEST(a_second_credible_root_is_shown),
        TEST(a_short_run_of_one_size_keeps_its_sites_apart),
        TEST(a_stale_pointer_into_a_list_is_not_taken_for_its_root),
        TEST(memory_that_the_kernel_may_drop_hides_no_holder),
        TEST(only_the_reporting_form_searches_at_exit_by_default),
        TEST(a_busy_host_is_searched_on_request_and_never_notices),
        TEST(no_paths_forbids_a_request_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
