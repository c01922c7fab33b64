/* The installed files, moved elsewhere, and used as the docs say. */
#include <stdlib.h>

#include "tests/support/harness.h"

static void install_in(const char *folder) {
    output_of(
        "cp -rL $ROOT/dist '%s' && chmod -R u+w '%s' && cd '%s/lib' && "
        "ln -s libtenure.so.0 libtenure.so && ln -s libtenure_reader.so.0 libtenure_reader.so",
        folder, folder, folder);
    setenv("PKG_CONFIG_PATH", text("%s/lib/pkgconfig", folder), 1);
}

static void check_pool_example(const char *link_flags) {
    install_in("moved");
    output_of("cc -g $ROOT/examples/pool.c %s && ./a.out", link_flags);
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

static void the_headers_compile_as_c99_and_cxx17(void **state) {
    const char *compilers[] = {"cc -x c -std=c99", "c++ -x c++ -std=c++17"};
    for (size_t i = 0; i < COUNT(compilers); i++) {
        outcome result = run("printf '#include <tenure.h>\\n#include <tenure_reader.h>\\n"
                             "tenure_options o = TENURE_OPTIONS_INIT;' | %s -pedantic -Wall "
                             "-Wextra -I$ROOT/dist/include -fsyntax-only -",
                             compilers[i]);
        assert_string_equal(result.err, "");
    }
}

static void the_libraries_need_libc_alone_and_keep_their_names_to_themselves(void **state) {
    assert_string_equal(output_of("objdump -p $ROOT/dist/lib/libtenure{.so.0,_preload.so} | "
                                  "awk '/NEEDED/ && !/ld-linux/ {print $2}' | sort -u"),
                        "libc.so.6\nlibtenure.so.0\n");
    const char *exported =
        output_of("cd $ROOT/dist/lib && { nm -Dg --defined-only libtenure{,_reader}.so.0; "
                  "nm -g --defined-only libtenure.a; } | awk 'NF == 3 {print $3}'");
    assert_int_equal(count_of(exported, "\n"), count_of(exported, "\ntenure_") + 1);
    const char *twins[] = {"tenure_alloc", "tenure_free", "tenure_sample_due",
                           "tenure_maybe_sampled"};
    for (size_t i = 0; i < COUNT(twins); i++) {
        assert_int_equal(count_of(exported, text("%s\n", twins[i])), 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_pool_example_links_to_the_shared_library),
        TEST(the_pool_example_links_to_the_static_library),
        TEST(the_reader_example_lists_samples),
        TEST(tenure_runs_from_a_folder_with_a_space),
        TEST(the_headers_compile_as_c99_and_cxx17),
        TEST(the_libraries_need_libc_alone_and_keep_their_names_to_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
