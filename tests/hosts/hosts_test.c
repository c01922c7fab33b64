/* Each program that the arguments name must pass while it is recorded, and must really have been
 * sampled. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

static double allocated_in(json_t *report) {
    double bytes = 0;
    for (size_t i = 0; i < size_of(report, "processes"); i++) {
        json_t *process = process_in(report, i);
        for (size_t j = 0; j < size_of(process, "sites"); j++) {
            bytes += number_of(item_of(process, "sites", j), "allocated_bytes");
        }
    }
    return bytes;
}

#define EVERY_FEATURE "--interval 32k --rotate 20ms --locks --paths"

/* It has the soname of the released library, and so takes its place. */
#define WITH_ASSERTIONS "LD_PRELOAD=$ROOT/runtime/checked/libtenure.so.0"

/* The defaults run on the released library, and all other set-ups with assertions. */
static void assert_passes(const char *folder, const char *setup, const char *command) {
    /* The watchdog is for hangs, and must not trip on a busy machine. */
    outcome result = run("HOST_TIMEOUT=90 %s $TENURE run --no-report -o %s %s -- "
                         "$ROOT/tests/hosts/%s | tail -1",
                         *setup ? WITH_ASSERTIONS : "", folder, setup, command);
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "ok\n");
    assert_int_equal(result.status, 0);
}

static void skip_unless_set_up(const char *host) {
    if (strstr(output_of("HOST_TIMEOUT=90 $ROOT/tests/hosts/%s", host), "skipped")) {
        skip();
    }
}

static void passes_while_recorded(void **state) {
    const char *host = *state;
    assert_passes("defaults", "", host);
    assert_passes("in_hooks", EVERY_FEATURE " --background never", host);
    assert_passes("in_background", EVERY_FEATURE " --background always", host);
    assert_lacks(output_of("$TENURE report in_hooks"), "damaged");
    /* That one's limit leaves no room for a chunk, wherever it allocates. */
    if (allocated_in(report_on("in_hooks")) <= 1e6 && strcmp(host, "file_size_limit") != 0) {
        skip_unless_set_up(host);
        fail_msg("next to nothing was sampled");
    }
}

static void a_sandbox_stops_the_recording_with_a_last_chunk(void **state) {
    skip_unless_set_up("seccomp_sandbox");
    assert_passes("recording", "--interval 32k", "seccomp_sandbox");
    const char *report = output_of("$TENURE report --all recording");
    assert_contains(report, "and stopped recording");
    assert_lacks(report, "killed");
}

static void a_filter_that_fails_or_allows_enough_does_not_stop_it(void **state) {
    skip_unless_set_up("seccomp_lenient");
    assert_passes("recording", "--interval 32k --background always", "seccomp_lenient");
    assert_contains(output_of("$TENURE report recording"), "and exited");
    assert_near(allocated_in(report_on("recording")), 8 << 20, 0.5);
}

/* This fails when libc makes a call for tenure that platform/system_calls.h does not list. */
static void no_filter_against_a_single_call_kills_the_host(void **state) {
    skip_unless_set_up("seccomp_lenient");
    assert_passes("recording", EVERY_FEATURE " --background always", "seccomp_lenient each");
}

static void the_library_with_assertions_is_the_one_in_use(void **state) {
    const char *maps = output_of(WITH_ASSERTIONS " $TENURE run --no-report cat /proc/self/maps");
    assert_contains(maps, "/checked/libtenure.so.0");
    assert_int_equal(count_of(maps, "/libtenure.so.0"), count_of(maps, "/checked/libtenure.so.0"));
}

static size_t shard_setting(const char *name, size_t otherwise) {
    return getenv(name) ? strtoul(getenv(name), NULL, 10) : otherwise;
}

int main(int argc, char **argv) {
    const struct CMUnitTest others[] = {
        TEST(the_library_with_assertions_is_the_one_in_use),
        TEST(a_sandbox_stops_the_recording_with_a_last_chunk),
        TEST(a_filter_that_fails_or_allows_enough_does_not_stop_it),
        TEST(no_filter_against_a_single_call_kills_the_host),
    };
    size_t hosts = (size_t)argc - 1;
    struct CMUnitTest tests[hosts + COUNT(others)];
    size_t count = 0;
    for (size_t i = shard_setting("TEST_SHARD_INDEX", 0); i < COUNT(tests);
         i += shard_setting("TEST_TOTAL_SHARDS", 1)) {
        tests[count++] = i >= hosts ? others[i - hosts]
                                    : (struct CMUnitTest){argv[i + 1], passes_while_recorded,
                                                          enter_scratch_folder,
                                                          leave_scratch_folder, argv[i + 1]};
    }
    return _cmocka_run_group_tests("hosts", tests, count, NULL, NULL) + (hosts == 0);
}
