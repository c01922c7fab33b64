/* The adapter for CPython, on unmodified scripts. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

#define PYTHON "${PYTHON:-/usr/bin/python3} -B "
#define HEADERS "-I$(" PYTHON "-c 'import sysconfig; print(sysconfig.get_path(\"include\"))') "
#define PROGRAMS "$ROOT/tests/python/programs/"
#define RECORD "$TENURE run -o recording --seed 1 --no-report --paths --max-memory 200M "

static const char *flat_report(const char *arguments) {
    return output_of("$TENURE report %s recording | tr -s ' \\n' ' '", arguments);
}

/* The names in a site's stack, from the innermost. */
static const char *stack_of(json_t *site) {
    const char *names = "";
    for (size_t i = 0; i < size_of(site, "stack"); i++) {
        names = text("%s%s ", names, string_of(item_of(site, "stack", i), "function"));
    }
    return names;
}

static double bytes_where(json_t *process, const char *field, const char *value) {
    double bytes = 0;
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        json_t *site = item_of(process, "sites", i);
        bytes += strcmp(string_of(site, field), value) == 0 ? number_of(site, "live_bytes") : 0;
    }
    return bytes;
}

static void the_layout_is_that_of_the_real_headers(void **state) {
    assert_contains(output_of("cc -w -I$ROOT " HEADERS "$ROOT/tests/python/check_layout.c "
                              "$ROOT/adapters/python/layouts.c && ./a.out"),
                    " 0 wrong");
}

static void a_leak_has_its_line_type_and_holder_and_nothing_counts_twice(void **state) {
    output_of(DRIVEN "$TENURE run -o recording --seed 1 --interval 32k " PYTHON PROGRAMS
                     "service.py");
    json_t *process = only_process_in("recording");
    json_t *leak = site_in(process, "log_in");
    assert_string_equal(string_of(leak, "verdict"), "growing");
    assert_string_equal(string_of(leak, "heap"), "python");
    assert_string_equal(string_of(leak, "type"), "str");
    assert_string_equal(stack_of(leak), "log_in <module> ");
    assert_int_equal(number_of(item_of(leak, "stack", 0), "line"), 14);
    assert_held(leak, "runtime", "__main__.TOKENS");
    assert_near(number_of(leak, "growth_bytes_per_s"), 20000 * 154, 0.2);
    const char *report = flat_report("");
    assert_contains(report, "one site is growing");
    assert_contains(report, "held by __main__.TOKENS → list → 200,000 × str");
    assert_contains(report, "held by __main__.CATALOG → list → 30,000 × bytes");
    assert_lacks(report, "[heap mmap]");
    assert_between(number_of(item_of(process, "heaps", 0), "allocated_bytes"), 0, 3e6);
    assert_contains(flat_report("--all --interpreter-frames"), "Py_BytesMain");
}

static void check_holders(const char *environment) {
    const char *sizes = output_of(
        "rm -rf recording; %s " RECORD "--interval 1k " PYTHON PROGRAMS "holders.py", environment);
    json_t *process = only_process_in("--heap python recording");
    const char *roots[][2] = {{"open_session", "__main__.SESSIONS"},
                              {"keep_dict", "__main__.DICTS"},
                              {"keep_in_attribute", "__main__.app"},
                              {"keep_in_class", "__main__.App.parsed"},
                              {"keep_in_queue", "__main__.QUEUE"},
                              {"keep_in_order", "__main__.ORDER"},
                              {"größe", "__main__.app"},
                              {"keep_in_generator", "the local generator of main"},
                              {"[float from a free list]", "__main__.FLOATS"}};
    for (size_t i = 0; i < COUNT(roots); i++) {
        assert_held(site_in(process, roots[i][0]), "runtime", roots[i][1]);
    }
    assert_string_equal(string_of(site_in(process, "keep_in_task"), "reach"), "held");
    const char *recycled[] = {"keep_tuple", "keep_list", "keep_dict"};
    char *rest = (char *)sizes;
    for (size_t i = 0; i < COUNT(recycled); i++) {
        double size = strtod(rest, &rest);
        json_t *site = site_in(process, recycled[i]);
        double four_deviations =
            number_of(site, "live_bytes_high") - number_of(site, "live_bytes_low");
        assert_between(number_of(site, "live_bytes") - 4000 * size, -1.25 * four_deviations,
                       1.25 * four_deviations);
    }
    assert_between(bytes_where(process, "site", "innocent"), 0, 10e3);
    const char *report = flat_report("--all");
    assert_contains(report, "held by __main__.SESSIONS → dict → 4 × list → 4,000 × Session");
    assert_contains(report, "held by __main__.app → App.cache → dict → 4,000 × bytes");
    assert_contains(report, "held by __main__.slotted → Slotted.rows → list");
    assert_contains(stack_of(site_in(process, "keep_in_class")),
                    "loads keep_in_class main <module>");
    assert_between(bytes_where(only_process_in("recording"), "heap", "mmap"), 0, 1e5);
}

static void holders_have_their_names_and_free_lists_blame_nobody(void **state) {
    check_holders("");
}

static void the_same_holds_with_other_allocators_and_beside_tracemalloc(void **state) {
    check_holders("PYTHONMALLOC=malloc");
    check_holders("PYTHONMALLOC=debug");
    check_holders("PYTHONTRACEMALLOC=1");
}

static void native_frames_interleave_and_only_the_unreferenced_is_lost(void **state) {
    output_of("cc -g -O1 -shared -fPIC " HEADERS PROGRAMS "extension.c -o extension.so && "
              "PYTHONPATH=. " RECORD "--interval 8k " PYTHON PROGRAMS "native.py");
    json_t *process = only_process_in("recording");
    assert_string_equal(stack_of(site_in(process, "lose_block")),
                        "lose_block inner middle call_back outer <module> ");
    const char *lost[] = {"lose_block", "through_ctypes", "forget_decref"};
    for (size_t i = 0; i < COUNT(lost); i++) {
        assert_near(number_of(site_in(process, lost[i]), "lost_bytes"), 1e6, 0.3);
    }
    assert_string_equal(string_of(site_in(process, "forget_decref"), "type"), "bytes");
    assert_held(site_in(process, "hand_to_c"), "global", "kept_in_c");
}

/* Debian's Python has its heap at low addresses, where a pointer can pass for a count. */
static void a_module_s_state_is_not_taken_for_a_lost_object(void **state) {
    output_of("$TENURE run -o recording --interval 1 --fail-on lost " PYTHON
              "-c 'import json, re'");
}

static void the_program_behaves_as_without_tenure(void **state) {
    assert_string_equal(output_of(RECORD "--interval 16k " PYTHON PROGRAMS "hazards.py"),
                        output_of(PYTHON PROGRAMS "hazards.py"));
    json_t *report = report_on("recording");
    json_t *worker = site_or_null(process_in(report, 0), "keep_in_worker");
    worker = worker ? worker : site_in(process_in(report, 1), "keep_in_worker");
    assert_held(worker, "runtime", "__main__.KEPT");
}

static void interpreters_with_a_gil_each_are_unharmed(void **state) {
    if (run(PYTHON "-c 'import concurrent.interpreters'").status != 0) {
        skip();
    }
    assert_string_equal(output_of(RECORD "--interval 4k " PYTHON PROGRAMS "interpreters.py"),
                        "done\n");
    assert_non_null(site_in(only_process_in("recording"), "keep"));
}

static void python_can_be_left_out(void **state) {
    output_of(RECORD "--no-python " PYTHON "-c 'kept = [bytes(1000) for _ in range(9000)]'");
    const char *report = output_of("$TENURE report --json recording");
    assert_lacks(report, "\"heap\": \"python\"");
    assert_lacks(report, "<module>");
}

/* Stands in for a version that this machine need not have. */
static void another_version_gets_one_line(void **state) {
    output_of("echo 'void *malloc(unsigned long); const char *Py_GetVersion(void) "
              "{ return \"3.9.2 (default)\"; } int main(void) { return !malloc(9000000); }' | "
              "cc -rdynamic -x c - && " RECORD "./a.out");
    assert_contains(flat_report(""),
                    "Python's own objects and lines are not recorded: this is Python "
                    "3.9.2, and tenure reads 3.10 to 3.14.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_layout_is_that_of_the_real_headers),
        TEST(a_leak_has_its_line_type_and_holder_and_nothing_counts_twice),
        TEST(holders_have_their_names_and_free_lists_blame_nobody),
        TEST(the_same_holds_with_other_allocators_and_beside_tracemalloc),
        TEST(native_frames_interleave_and_only_the_unreferenced_is_lost),
        TEST(a_module_s_state_is_not_taken_for_a_lost_object),
        TEST(the_program_behaves_as_without_tenure),
        TEST(interpreters_with_a_gil_each_are_unharmed),
        TEST(python_can_be_left_out),
        TEST(another_version_gets_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
