/* The installed files, moved elsewhere, and used as the docs say. */
#include "tests/support/harness.h"

static void check_pool_example(const char *link_flags) {
    install_in("moved");
    output_of("cc -g $ROOT/examples/pool.c %s && " DRIVEN "./a.out", link_flags);
    json_t *site = site_in(only_process_in("--skip pool_alloc recording"), "handle_message");
    assert_string_equal(string_of(site, "heap"), "pool");
    assert_string_equal(string_of(site, "verdict"), "growing");
    assert_near(number_of(site, "live_bytes"), 20000 * 256, 0.4); /* five deviations */
}

static void the_pool_example_links_to_the_shared_library(void **state) {
    check_pool_example("$(pkg-config --cflags --libs tenure)");
    assert_contains(output_of("ldd a.out"), "moved/lib");
}

static void the_pool_example_links_to_the_static_library(void **state) {
    check_pool_example("$(pkg-config --cflags tenure) moved/lib/libtenure.a");
    assert_lacks(output_of("ldd a.out"), "tenure");
}

static void the_arena_example_is_not_counted_twice_under_run(void **state) {
    install_in("moved");
    output_of("cc -g $ROOT/examples/arena.c $(pkg-config --cflags --libs tenure) && " DRIVEN
              "moved/bin/tenure run -o recording --interval 16k --seed 1 ./a.out");
    json_t *process = only_process_in("--skip 'arena_*' recording");
    assert_near(number_of(process, "live_bytes"), 1000 * 16392, 0.12);
    assert_string_equal(string_of(site_in(process, "parse_upload"), "verdict"), "growing");
    assert_near(number_of(site_in(process, "parse_upload"), "live_bytes"), 12e6, 0.18);
    assert_int_equal(number_of(site_in(process, "parse_query"), "live_bytes"), 0);
    assert_contains(output_of("$TENURE report recording"), "heap arena, inside malloc: ");
    assert_contains(output_of("$TENURE report recording"), "uses 12.0 MB of 16.4 MB");
}

static void the_copying_collector_s_leak_alone_is_growing(void **state) {
    install_in("moved");
    output_of("cc -O2 $ROOT/examples/copying_collector.c $(pkg-config --cflags --libs tenure) "
              "&& " DRIVEN_BY_WORK(100) "TENURE_OPTIONS=directory=recording,interval=32k,rotate="
                                        "50ms,seed=1,paths ./a.out");
    json_t *process = only_process_in("recording");
    assert_only_leak(process, "open_session", 100000 * 256);
    assert_held(site_in(process, "open_session"), "runtime", "sessions");
    assert_held(site_in(process, "cache_page"), "runtime", "cache");
    assert_string_equal(string_of(site_in(process, "open_session"), "type"), "Session");
    assert_int_equal(number_of(item_of(site_in(process, "open_session"), "stack", 0), "line"), 3);
}

static void the_probes_example_needs_no_recording(void **state) {
    install_in("moved");
    const char *printed =
        output_of("cc $ROOT/examples/probes.c $(pkg-config --cflags --libs tenure) && ./a.out");
    assert_contains(printed, "workers ends  probes.c:");
    assert_contains(printed, "resident: low ");
    assert_string_equal(output_of("ls"), "a.out\nmoved\n");
}

static void the_manual_s_code_is_the_examples_code(void **state) {
    const char *quoted = "sed -n '/^```\\(c\\|lua\\)$/,/^```$/{/^```/d; s/^ *//; /./p}' "
                         "$ROOT/docs/embedding.md";
    assert_true(count_of(output_of("%s", quoted), "\n") > 30);
    assert_string_equal(
        run("%s | grep -vxFf <(sed 's/^ *//' $ROOT/examples/*.{c,lua})", quoted).out, "");
}

static void the_reader_example_lists_samples(void **state) {
    install_in("moved");
    const char *listed =
        output_of("cc $ROOT/examples/list_samples.c $(pkg-config --cflags --libs tenure-reader) && "
                  "./a.out $ROOT/tests/recordings/format-1.jfr");
    assert_int_equal(count_of(listed, "100 bytes in malloc < keep_small_blocks < "), 10);
}

static void tenure_runs_from_a_folder_with_a_space(void **state) {
    install_in("my tools");
    assert_contains(run("'my tools/bin/tenure' run $ROOT/tests/programs/scenarios small").err,
                    "keep_small_blocks");
}

static void each_header_compiles_alone_as_c99_and_cxx17(void **state) {
    const char *compilers[] = {"cc -x c -std=c99", "c++ -x c++ -std=c++17"};
    for (size_t i = 0; i < COUNT(compilers); i++) {
        outcome result = run("compile() { %s -pedantic -Wall -Wextra -fsyntax-only \"$@\"; }; "
                             "cd $ROOT/dist/include; compile *.h; "
                             "echo 'tenure_options options = TENURE_OPTIONS_INIT;' | "
                             "compile -include tenure.h -",
                             compilers[i]);
        assert_string_equal(result.err, "");
    }
}

static void the_libraries_need_libc_alone_and_keep_their_names_to_themselves(void **state) {
    assert_string_equal(
        output_of("objdump -p $ROOT/dist/lib/libtenure{.so.0,_preload.so,_boehm.so.0,_lua.so.0} | "
                  "awk '/NEEDED/ && !/ld-linux/ {print $2}' | sort -u"),
        "libc.so.6\nlibtenure.so.0\n");
    const char *exported =
        output_of("cd $ROOT/dist/lib && { nm -Dg --defined-only libtenure{,_reader}.so.0; "
                  "nm -g --defined-only libtenure.a; } | "
                  "awk 'NF == 3 && $2 != \"A\" {sub(/@.*/, \"\", $3); print $3}'");
    assert_int_equal(count_of(exported, "\n"), count_of(exported, "\ntenure_") + 1);
    const char *twins[] = {"tenure_alloc", "tenure_free", "tenure_sample_due",
                           "tenure_maybe_sampled"};
    for (size_t i = 0; i < COUNT(twins); i++) {
        assert_int_equal(count_of(exported, text("%s\n", twins[i])), 2);
    }
}

static void the_libraries_in_a_host_cannot_abort_and_have_no_fault_hook(void **state) {
    const char *symbols =
        output_of("nm $ROOT/dist/lib/libtenure{.a,.so.0,_preload.so,_boehm.so.0,_lua.so.0}");
    assert_contains(symbols, " lock_acquire\n");
    const char *forbidden[] = {" abort", " __assert", " lock_is_held", "_fault\n"};
    for (size_t i = 0; i < COUNT(forbidden); i++) {
        assert_lacks(symbols, forbidden[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_pool_example_links_to_the_shared_library),
        TEST(the_pool_example_links_to_the_static_library),
        TEST(the_arena_example_is_not_counted_twice_under_run),
        TEST(the_copying_collector_s_leak_alone_is_growing),
        TEST(the_probes_example_needs_no_recording),
        TEST(the_manual_s_code_is_the_examples_code),
        TEST(the_reader_example_lists_samples),
        TEST(tenure_runs_from_a_folder_with_a_space),
        TEST(each_header_compiles_alone_as_c99_and_cxx17),
        TEST(the_libraries_need_libc_alone_and_keep_their_names_to_themselves),
        TEST(the_libraries_in_a_host_cannot_abort_and_have_no_fault_hook),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
