/* --suppressions, side by side with LeakSanitizer. */
#include <stdlib.h>

#include "tests/support/harness.h"

#define BUILD "c++ -O1 -g $ROOT/tests/programs/overloads.cc "

static const struct {
    const char *pattern;
    long bytes_left;
} cases[] = {
    {"nothing", 3100},
    {"Cache::fill", 2800},
    {"Cache::fill(int)", 3000},
    {"fill(long)$", 2900},
    {"^Cache::fill$", 3100},
    {"*::*(std::string)", 3100},
    {"^void make<int>(", 2700},
    {"^make", 3100},
    {"inlined(char)", 2300},
    {"^plain$", 1500},
    {"plain(int)", 3100},
    {"plain$ignored", 1500},
    {"plain # ticket", 3100},
    {"pl?in", 3100},
    {"calloc", 2800},
    {"operator new[]", 2300},
    {"malloc", 1100},
    {"overloads.cc$", 0},
    {"/app", 0},
};

static long left_by_tenure(const char *pattern) {
    output_of("echo 'leak:%s' > known", pattern);
    return (long)number_of(only_process_in("--suppressions known recording"), "lost_bytes");
}

static void patterns_leave_these_leaks(void **state) {
    output_of(BUILD "-o app && $TENURE run --interval 1 -o recording ./app");
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_string_equal(text("%s %ld", cases[i].pattern, left_by_tenure(cases[i].pattern)),
                            text("%s %ld", cases[i].pattern, cases[i].bytes_left));
    }
}

/* Its fast unwinder needs frame pointers, and stale words on the stack would hide a leak. */
static void and_leak_sanitizer_leaves_the_same(void **state) {
    if (run(BUILD
            "-fsanitize=leak -fno-omit-frame-pointer -o app && (./app 2>&1 || true) | grep SUMMARY")
            .status != 0) {
        skip();
    }
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *left = output_of(
            "echo 'leak:%s' > known; LSAN_OPTIONS=suppressions=known:use_stacks=0:use_registers=0 "
            "./app 2> said; sed -n 's/^SUMMARY: LeakSanitizer: //p' said",
            cases[i].pattern);
        assert_string_equal(text("%s %ld", cases[i].pattern, strtol(left, NULL, 10)),
                            text("%s %ld", cases[i].pattern, cases[i].bytes_left));
    }
}

static void the_allocation_function_is_known_however_it_is_called(void **state) {
    const char *flags[] = {"-fno-plt", "-no-pie -s"};
    for (size_t i = 0; i < COUNT(flags); i++) {
        output_of("rm -rf recording; " BUILD "%s -o app && "
                  "$TENURE run --interval 1 -o recording ./app",
                  flags[i]);
        assert_int_equal(left_by_tenure("^calloc$"), 2800);
    }
}

static void a_doubtful_line_is_named_and_an_endless_file_refused(void **state) {
    output_of("echo 'leak:lose # ticket 12' > known");
    assert_contains(run("$TENURE report . --suppressions known").err, "the # is part of");
    assert_refused(run("$TENURE report . --suppressions /dev/zero"), 2, "larger than 1 MiB");
    assert_refused(run("yes leak:a | $TENURE report . --suppressions /dev/stdin"), 2, "1 MiB");
    output_of("echo leak:a | iconv -t UTF-16 > wide");
    assert_refused(run("$TENURE report . --suppressions wide"), 2, "UTF-16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(patterns_leave_these_leaks),
        TEST(and_leak_sanitizer_leaves_the_same),
        TEST(the_allocation_function_is_known_however_it_is_called),
        TEST(a_doubtful_line_is_named_and_an_endless_file_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
