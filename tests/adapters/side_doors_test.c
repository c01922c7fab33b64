/* What goes past the hooks' names is seen all the same, or the report says that it was not. */
#include <string.h>

#include "tests/support/harness.h"

#define RECORD "$TENURE run --no-report -o recording --seed 1 "
#define PROGRAMS "$ROOT/tests/programs/"
#define PROGRAM PROGRAMS "side_doors "

enum { KEPT_BYTES = 60 * 1024 };

static void assert_keeps(json_t *process, const char *name, int bytes) {
    assert_string_equal(text("%s %.0f", name, number_of(site_in(process, name), "live_bytes")),
                        text("%s %d", name, bytes));
}

static void check_extensions(const char *allocator, const char *expected) {
    const char *found = output_of("LD_PRELOAD=%s " PROGRAM "extensions", allocator);
    assert_contains(found, expected);
    assert_string_equal(output_of("rm -rf recording; LD_PRELOAD=%s " RECORD "--interval 1 " PROGRAM
                                  "extensions",
                                  allocator),
                        found);
    json_t *process = only_process_in("--skip resized_in_place recording");
    for (char *name = strtok((char *)found, "\n"); name; name = strtok(NULL, "\n")) {
        assert_keeps(process, text("by_%s", name), KEPT_BYTES);
    }
}

static void an_allocator_s_own_functions_count_and_no_others_appear(void **state) {
    check_extensions("libjemalloc.so.2", "sdallocx\nmallocx\nrallocx\nxallocx\nlook_up\n");
    check_extensions("libtcmalloc_minimal.so.4", "tc_free\ntc_realloc\n");
    check_extensions("libmimalloc.so", "mi_free\nmi_recalloc\nmi_strdup\n");
    check_extensions(PROGRAMS "sized_allocator.so", "free_sized\nfree_aligned_sized\nstrdup\n");
    check_extensions("", "strdup\n");
}

static void an_allocator_s_calls_of_itself_do_not_count(void **state) {
    output_of(DRIVEN RECORD "--interval 16k sh -c 'LD_PRELOAD=\"$LD_PRELOAD " PROGRAMS
                            "sized_allocator.so\" exec " PROGRAM "untouched'");
    assert_near(number_of(process_in(report_on("recording"), 1), "allocated_bytes"),
                400 * (1048576 + 2e5), 0.02);
}

static void a_plugin_under_deep_binding_is_seen(void **state) {
    const char *forms[][2] = {{"", ""}, {"", "lazily"}, {"-ljemalloc", ""}};
    for (size_t i = 0; i < COUNT(forms); i++) {
        output_of("cc -O2 -DPLUGIN -shared -fPIC -o plugin.so " PROGRAMS "side_doors.c %s && "
                  "rm -rf recording && LD_PRELOAD=%s " RECORD "--interval 1 " PROGRAM
                  "plugin ./plugin.so %s",
                  forms[i][0], *forms[i][0] ? "libjemalloc.so.2" : "", forms[i][1]);
        json_t *process = only_process_in("recording");
        assert_keeps(process, "by_plugin", KEPT_BYTES);
        assert_keeps(process, "plugin_work", 1024);
    }
}

static void a_free_through_a_handle_of_libc_is_seen(void **state) {
    output_of(RECORD "--interval 1 " PROGRAM "handle");
    json_t *site = site_in(only_process_in("recording"), "by_handle");
    assert_between(number_of(site, "live_bytes"), KEPT_BYTES, KEPT_BYTES + 1000); /* and dlopen's */
}

static void the_stacks_of_c11_threads_count(void **state) {
    output_of(RECORD PROGRAM "threads");
    json_t *site = site_in(only_process_in("recording"), "never_join");
    assert_string_equal(string_of(site, "heap"), "thread-stack");
    assert_near(number_of(site, "live_objects"), 200, 0.25);
}

/* Blocks of one size keep to the same addresses, and so never overlap. */
static void a_site_whose_frees_are_missed_gets_no_verdict(void **state) {
    const int spreads[] = {1, 2000};
    for (size_t i = 0; i < COUNT(spreads); i++) {
        output_of("rm -rf recording; " DRIVEN RECORD
                  "--interval 16k --rotate 100ms --paths " PROGRAM "hidden %d",
                  spreads[i]);
        json_t *process = only_process_in("recording");
        json_t *site = site_in(process, "make_message");
        assert_true(flag_of(site, "missed_frees"));
        assert_string_equal(string_of(site, "verdict"), "unknown");
        assert_string_equal(string_of(site, "reach"), "unknown");
        assert_string_equal(string_of(site_in(process, "keep_note"), "verdict"), "growing");
        outcome result = run("$TENURE report recording --fail-on unchecked");
        assert_int_equal(result.status, 1);
        assert_contains(result.err, "some of whose frees were missed");
        assert_contains(result.out, "its frees were missed");
    }
}

static void sound_programs_and_untouched_leaks_keep_their_verdicts(void **state) {
    const char *forms[][3] = {{"", "seen 2000", "keep_note"},
                              {"", "untouched", "leak_untouched"},
                              {"libjemalloc.so.2", "untouched", "leak_untouched"}};
    for (size_t i = 0; i < COUNT(forms); i++) {
        output_of("rm -rf recording; " DRIVEN RECORD "--interval 16k --rotate 100ms "
                  "sh -c 'LD_PRELOAD=\"$LD_PRELOAD %s\" exec " PROGRAM "%s'",
                  forms[i][0], forms[i][1]);
        json_t *site = site_in(process_in(report_on("recording"), 1), forms[i][2]);
        assert_string_equal(string_of(site, "verdict"), "growing");
        assert_lacks(output_of("$TENURE report recording --all"), "frees");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_allocator_s_own_functions_count_and_no_others_appear),
        TEST(an_allocator_s_calls_of_itself_do_not_count),
        TEST(a_plugin_under_deep_binding_is_seen),
        TEST(a_free_through_a_handle_of_libc_is_seen),
        TEST(the_stacks_of_c11_threads_count),
        TEST(a_site_whose_frees_are_missed_gets_no_verdict),
        TEST(sound_programs_and_untouched_leaks_keep_their_verdicts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
