/* Boehm's collector, preloaded and linked. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

#define COMPILE "cc -O2 -g $ROOT/tests/programs/collected.c "
#define RECORD "$TENURE run --no-report -o recording --seed 1 "

static void check_service(const char *environment) {
    output_of(COMPILE "-lgc && %s " RECORD "--interval 32k --rotate 50ms --paths ./a.out service",
              environment);
    json_t *process = only_process_in("recording");
    assert_only_leak(process, "open_session", 16e6);
    assert_string_equal(string_of(site_in(process, "open_session"), "heap"), "boehm");
    assert_int_equal(number_of(process, "dropped_samples"), 0);
    assert_held(site_in(process, "open_session"), "global", "sessions");
    assert_held(site_in(process, "cache_page"), "global", "kept");
}

static void the_leak_alone_is_growing(void **state) {
    check_service("");
}

static void also_in_incremental_mode(void **state) {
    check_service("GC_ENABLE_INCREMENTAL=1");
}

static void check_entry_points(void) {
    json_t *process = only_process_in("--skip aligned_by_posix recording");
    size_t found = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        json_t *site = item_of(process, "sites", i);
        const char *name = string_of(site, "site");
        if (strcmp(string_of(site, "heap"), "boehm") == 0) {
            assert_string_equal(text("%s %.0f", name, number_of(site, "live_bytes")),
                                text("%s 10000", name));
            found++;
        }
    }
    assert_int_equal(found, 22);
}

static void every_entry_point_is_counted_once(void **state) {
    output_of(COMPILE "-lgc && " RECORD "./a.out entry-points");
    check_entry_points();
}

static void one_call_records_a_program_that_links_it(void **state) {
    install_in("moved");
    output_of(COMPILE "-DLINKS_TENURE $(pkg-config --cflags --libs tenure-boehm bdw-gc) && "
                      "TENURE_OPTIONS=directory=recording ./a.out entry-points");
    check_entry_points();
    output_of("rm -r recording && moved/bin/tenure run -o recording ./a.out entry-points");
    check_entry_points();
    assert_int_equal(
        run(COMPILE
            "-DLINKS_TENURE -lgc $(pkg-config --cflags --libs tenure-boehm) && ./a.out hooks")
            .status,
        3);
}

static void the_static_library_leaves_the_host_s_data_a_root(void **state) {
    install_in("moved");
    output_of(COMPILE
              "-DLINKS_TENURE -Imoved/include -Lmoved/lib -Wl,-rpath,$PWD/moved/lib -rdynamic "
              "-ltenure_boehm -Wl,--whole-archive moved/lib/libtenure.a -Wl,--no-whole-archive "
              "-lgc && TENURE_OPTIONS=directory=recording ./a.out entry-points");
    check_entry_points();
}

static void a_plugin_keeps_a_collector_of_its_own(void **state) {
    assert_string_equal(
        output_of(
            "echo 'int puts(const char *); void *GC_malloc(long n) { puts(\"own\"); return 0; } "
            "void every_form(void) { GC_malloc(1); GC_malloc(2); puts(\"done\"); }' | "
            "cc -x c -shared -fPIC -o own.so - && " RECORD
            "$ROOT/tests/programs/scenarios plugin ./own.so"),
        "own\nown\ndone\n");
    assert_lacks(output_of(RECORD "--no-boehm printenv LD_PRELOAD"), "boehm");
}

static void a_plugin_s_libgc_is_found(void **state) {
    output_of("echo '#include <gc.h>\nvoid *kept; void every_form(void) { kept = GC_MALLOC(1000); "
              "GC_gcollect(); }' | cc -x c -shared -fPIC -o plugin.so - -lgc && " RECORD
              "$ROOT/tests/programs/scenarios plugin ./plugin.so");
    assert_int_equal(number_of(site_in(only_process_in("recording"), "every_form"), "live_bytes"),
                     1000);
}

static void free_lists_do_not_alias_with_the_host_s_loop(void **state) {
    output_of(COMPILE "-lgc && " RECORD "--interval 8k ./a.out free-lists");
    json_t *process = only_process_in("recording");
    assert_near(number_of(site_in(process, "pop_rarely"), "live_bytes"), 8e6, 0.16);
    assert_near(number_of(site_in(process, "pop_often"), "live_bytes"), 24e6, 0.1);
}

static void finalizers_long_jumps_and_the_host_s_hook_all_work(void **state) {
    const char *printed = output_of(COMPILE "-lgc && " RECORD "./a.out hooks");
    assert_contains(printed, " 1\n");
    double finalized_bytes = strtod(printed, NULL);
    assert_between(finalized_bytes, 90000, 100000); /* a stale pointer can keep a few */
    json_t *process = only_process_in("recording");
    assert_true(number_of(site_in(process, "allocate_in_finalizer"), "live_bytes") ==
                finalized_bytes);
    assert_between(number_of(site_in(process, "make_finalizable"), "live_objects"), 0, 10);
}

static void each_kind_of_root_is_named_and_nothing_is_lost(void **state) {
    output_of(COMPILE "-lgc && " RECORD "--paths ./a.out roots");
    json_t *process = only_process_in("recording");
    assert_held(site_in(process, "on_stack"), "stack", "a.out");
    assert_held(site_in(process, "in_added_range"), "runtime",
                "a range that the program gave the collector");
    assert_held(site_in(process, "behind_uncollectable"), "runtime", "an uncollectable object");
    assert_held(site_in(process, "marked_by_procedure"), "runtime",
                "the runtime's own marking, such as of its VM stack");
    json_t *dropped = site_in(process, "behind_atomic");
    assert_true(number_of(dropped, "live_bytes") > 0);
    assert_string_equal(string_of(dropped, "reach"), "unknown");
}

/* Debian's libgc, with some of its bytes replaced. */
static void copy_libgc(const char *from, const char *to) {
    output_of("LC_ALL=C sed 's/%s/%s/' $(cc -print-file-name=libgc.so.1) >libgc.so.1 && "
              "! cmp -s libgc.so.1 $(cc -print-file-name=libgc.so.1)",
              from, to);
}

static void a_libgc_that_binds_its_own_calls_is_seen_as_well(void **state) {
    /* DT_RELACOUNT, which is only a hint, becomes DT_SYMBOLIC. */
    copy_libgc("\\xf9\\xff\\xff\\x6f\\x00\\x00\\x00\\x00",
               "\\x10\\x00\\x00\\x00\\x00\\x00\\x00\\x00");
    output_of(COMPILE "-lgc -Wl,-rpath,$PWD && " RECORD "--interval 16k ./a.out reallocations");
    json_t *process = only_process_in("recording");
    assert_int_equal(number_of(site_in(process, "outgrown"), "live_bytes"), 0);
    assert_near(number_of(site_in(process, "successor"), "live_bytes"), 6e6, 0.2);
    output_of("rm -r recording && " RECORD "--paths ./a.out roots");
    assert_held(site_in(only_process_in("recording"), "in_added_range"), "runtime", NULL);
}

static void a_libgc_without_the_functions_for_threads_is_seen(void **state) {
    copy_libgc("GC_get_prof_stats_unsafe", "GC_get_prof_stats_absent");
    output_of(COMPILE "-lgc -Wl,-rpath,$PWD && " RECORD "./a.out entry-points");
    check_entry_points();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_leak_alone_is_growing),
        TEST(also_in_incremental_mode),
        TEST(each_kind_of_root_is_named_and_nothing_is_lost),
        TEST(every_entry_point_is_counted_once),
        TEST(one_call_records_a_program_that_links_it),
        TEST(the_static_library_leaves_the_host_s_data_a_root),
        TEST(a_plugin_keeps_a_collector_of_its_own),
        TEST(a_plugin_s_libgc_is_found),
        TEST(a_libgc_that_binds_its_own_calls_is_seen_as_well),
        TEST(a_libgc_without_the_functions_for_threads_is_seen),
        TEST(free_lists_do_not_alias_with_the_host_s_loop),
        TEST(finalizers_long_jumps_and_the_host_s_hook_all_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
