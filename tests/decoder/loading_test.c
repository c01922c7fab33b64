/* A module keeps its names however it was loaded, and whatever becomes of its file. */
#include <linux/capability.h>
#include <sys/prctl.h>

#include "tests/support/harness.h"

#define SOURCE "$ROOT/tests/programs/symbols.c"
#define REPLACE "cp other.so new && mv new plugin.so"

static void build_plugins(const char *flags) {
    output_of("cc -O2 -g -shared -fPIC -Dmain=plugin_main %s -o built.so " SOURCE " && "
              "cc -O2 -g -shared -fPIC -Dmain=plugin_main %s -Dhidden_function=wrong_name_here "
              "-o other.so " SOURCE,
              flags, flags);
}

static json_t *process_after(const char *way, const char *command) {
    output_of("rm -rf recording && cp built.so plugin.so && $TENURE run --no-report -o recording "
              "$ROOT/tests/programs/loading %s ./plugin.so '%s'",
              way, command);
    return only_process_in("recording");
}

static void assert_has_line(json_t *process) {
    assert_int_equal(number_of(item_of(site_in(process, "inlined_helper"), "stack", 0), "line"), 7);
}

static void a_program_that_the_loader_runs(void **state) {
    output_of("cc -O2 -g -o app " SOURCE " && $TENURE run -o recording "
              "$(readelf -p .interp app | grep -o '/.*') ./app");
    json_t *process = only_process_in("recording");
    assert_has_line(process);
    assert_held(site_in(process, "shop::basket::remove"), "global", "kept");
}

static void a_program_in_a_folder_whose_name_is_not_utf8(void **state) {
    output_of("mkdir 'caf\xe9 [1]' && cc -O2 -g -o 'caf\xe9 [1]/app' " SOURCE " && "
              "$TENURE run --no-report -o recording ./caf*/app");
    assert_has_line(only_process_in("recording"));
}

static void a_relative_name_after_the_folder_was_left(void **state) {
    build_plugins("");
    assert_has_line(process_after("path", "true"));
    assert_has_line(process_after("path", "mv plugin.so renamed.so"));
}

static void a_file_in_memory(void **state) {
    build_plugins("");
    assert_non_null(site_in(process_after("memfd", "true"), "hidden_function"));
    assert_contains(output_of("$TENURE report recording"), "/memfd:plugin was loaded from memory");
    assert_has_line(only_process_in("--debug-dir . recording"));
}

static void assert_lost_files_have(const char *name) {
    build_plugins("");
    assert_non_null(site_in(process_after("path", "rm plugin.so"), name));
    assert_non_null(site_in(process_after("path", REPLACE), name));
    assert_non_null(site_in(process_after("closed-memfd", "true"), name));
    build_plugins("-Wl,--build-id=none,--hash-style=sysv");
    json_t *process = process_after("path", REPLACE);
    assert_non_null(site_in(process, name));
    assert_null(site_or_null(process, "wrong_name_here"));
}

static void a_lost_file_keeps_all_names_in_a_privileged_process(void **state) {
    if (run("for link in /proc/$$/map_files/*; do head -c 1 $link; exit; done").status != 0) {
        skip();
    }
    assert_lost_files_have("hidden_function");
}

/* This one comes last. The calls fail in a process that has no such rights to give up. */
static void and_in_any_other_those_that_it_exports(void **state) {
    prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN);
    prctl(PR_CAPBSET_DROP, CAP_CHECKPOINT_RESTORE);
    assert_lost_files_have("shop::basket::remove");
    assert_non_null(site_in(process_after("memfd", "true"), "hidden_function"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_program_that_the_loader_runs),
        TEST(a_program_in_a_folder_whose_name_is_not_utf8),
        TEST(a_relative_name_after_the_folder_was_left),
        TEST(a_file_in_memory),
        TEST(a_lost_file_keeps_all_names_in_a_privileged_process),
        TEST(and_in_any_other_those_that_it_exports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
