/* Names, files and lines, for one program that is built and stripped in several ways. */
#include <stdlib.h>

#include "tests/support/harness.h"

static void build_and_record(const char *flags, const char *afterwards) {
    output_of(
        "cc -O2 -g -fno-toplevel-reorder -rdynamic %s -o app $ROOT/tests/programs/symbols.c && "
        "%s && $TENURE run --no-report -o recording ./app",
        flags, afterwards);
}

static void assert_has_source_lines(const char *arguments) {
    json_t *report = report_on(arguments);
    json_t *site = site_in(process_in(report, 0), "inlined_helper");
    const char *expected[] = {"inlined_helper symbols.c:7", "hidden_function symbols.c:15",
                              "main symbols.c:38"};
    for (size_t i = 0; i < COUNT(expected); i++) {
        json_t *frame = item_of(site, "stack", i);
        assert_string_equal(text("%s %s:%.0f", string_of(frame, "function"),
                                 string_of(frame, "file"), number_of(frame, "line")),
                            expected[i]);
        assert_true(flag_of(frame, "inlined") == (i == 0));
    }
    assert_int_equal(size_of(report, "warnings"), 0);
}

static void lines_and_inlined_frames_come_from_the_program(void **state) {
    const char *flags[] = {"",
                           "-no-pie",
                           "-gdwarf-4",
                           "-gz",
                           "-Wl,--compress-debug-sections=zstd",
                           "-gsplit-dwarf",
                           "-gdwarf-4 -gsplit-dwarf"};
    for (size_t i = 0; i < COUNT(flags); i++) {
        build_and_record(flags[i], "rm -rf recording");
        assert_has_source_lines("recording");
    }
}

static void or_from_a_debug_file_beside_it(void **state) {
    build_and_record("", "objcopy --only-keep-debug app app.dbg && strip app && "
                         "objcopy --add-gnu-debuglink=app.dbg app");
    assert_has_source_lines("recording");
}

static void or_from_a_debug_folder_when_the_program_is_gone(void **state) {
    build_and_record("-Wl,--build-id=0x0123456789abcdef",
                     "mkdir -p by-id/.build-id/01 by-name && cp app by-name && "
                     "objcopy --only-keep-debug app by-id/.build-id/01/23456789abcdef.debug && "
                     "strip app");
    output_of("rm app");
    assert_has_source_lines("--debug-dir by-id recording");
    assert_has_source_lines("--debug-dir . --debug-dir by-name recording");
}

static void or_from_any_file_under_a_debug_folder(void **state) {
    build_and_record("", "mkdir -p store/1.2/x && objcopy --only-keep-debug app store/1.2/x/any && "
                         "strip app && cp app store/stripped && ln -s .. store/1.2/loop");
    assert_has_source_lines("--debug-dir store recording");
}

static void assert_named_without_line(const char *cause) {
    json_t *report = report_on("recording");
    json_t *site = site_in(process_in(report, 0), "hidden_function");
    assert_true(json_is_null(json_object_get(item_of(site, "stack", 0), "line")));
    assert_int_equal(size_of(report, "warnings"), 1);
    assert_contains(json_string_value(item_of(report, "warnings", 0)), cause);
    assert_contains(output_of("$TENURE top recording"), cause);
    output_of("rm -r recording");
}

static void where_lines_are_missing_one_warning_says_why(void **state) {
    const char *cases[][3] = {
        {"-g0", "true", "app has no debug information"},
        {"-Wl,--build-id=none", "true", "app has no build id"},
        {"-gsplit-dwarf", "rm *.dwo", ".dwo, which is missing"},
        {"", "echo damaged > text && objcopy --update-section .debug_info=text app",
         "that cannot be read"},
        {"", "cp /bin/true app.debug && strip -g app", "app.debug is of another build"},
        {"",
         "printf 'common.dwz\\0001234' > link && objcopy --add-section .gnu_debugaltlink=link app",
         "common.dwz, which is missing"},
        {"",
         "objcopy --only-keep-debug app mini && objcopy -S -K hidden_function mini && xz mini && "
         "strip app && objcopy --add-section .gnu_debugdata=mini.xz app",
         "app has only MiniDebugInfo"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        build_and_record(cases[i][0], text("rm -f app.debug && %s", cases[i][1]));
        assert_named_without_line(cases[i][2]);
    }
}

static void a_folded_function_has_its_own_line(void **state) {
    if (run("cc -g -ffunction-sections -fuse-ld=gold -Wl,--icf=all -o app "
            "$ROOT/tests/programs/twins.c")
            .status != 0) {
        skip();
    }
    output_of("$TENURE run --no-report -o recording ./app");
    json_t *frame = item_of(item_of(only_process_in("recording"), "sites", 0), "stack", 0);
    assert_contains("[first 7] [second 11] [third 15]",
                    text("[%s %.0f]", string_of(frame, "function"), number_of(frame, "line")));
}

static void a_stripped_function_is_named_by_its_start_and_not_by_a_neighbour(void **state) {
    build_and_record("", "nm app | grep hidden_function > address && strip app");
    long start = strtol(output_of("cat address"), NULL, 16);
    json_t *site = site_in(only_process_in("recording"), text("app+0x%lx", start));
    assert_true(json_is_null(json_object_get(item_of(site, "stack", 0), "line")));
    assert_string_equal(string_of(item_of(site, "stack", 1), "function"), "main");
    assert_contains(output_of("$TENURE report recording"), "app is stripped: install its debug");
}

static void names_outlive_the_file_and_another_build_is_not_trusted(void **state) {
    build_and_record("", "true");
    const char *replacements[] = {"cc -O0 -g -o app $ROOT/tests/programs/symbols.c",
                                  "rm app && mkfifo app"};
    for (size_t i = 0; i < COUNT(replacements); i++) {
        output_of("%s", replacements[i]);
        json_t *site = site_in(only_process_in("recording"), "hidden_function");
        assert_true(json_is_null(json_object_get(item_of(site, "stack", 0), "file")));
        assert_contains(output_of("$TENURE report recording"), "app is missing or has changed");
    }
}

static void rust_names_are_demangled_and_its_wrappers_skipped(void **state) {
    build_and_record("", "true");
    json_t *process = only_process_in("recording");
    assert_int_equal(number_of(site_in(process, "shop::basket::add"), "live_bytes"), 20);
    assert_int_equal(number_of(site_in(process, "shop::basket::remove"), "live_bytes"), 10);
}

static void skip_adds_wrappers(void **state) {
    build_and_record("", "true");
    json_t *process = only_process_in("--skip 'inlined_*' --skip hidden_function recording");
    assert_int_equal(number_of(site_in(process, "main"), "live_bytes"), 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lines_and_inlined_frames_come_from_the_program),
        TEST(or_from_a_debug_file_beside_it),
        TEST(or_from_a_debug_folder_when_the_program_is_gone),
        TEST(or_from_any_file_under_a_debug_folder),
        TEST(where_lines_are_missing_one_warning_says_why),
        TEST(a_folded_function_has_its_own_line),
        TEST(a_stripped_function_is_named_by_its_start_and_not_by_a_neighbour),
        TEST(names_outlive_the_file_and_another_build_is_not_trusted),
        TEST(rust_names_are_demangled_and_its_wrappers_skipped),
        TEST(skip_adds_wrappers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
