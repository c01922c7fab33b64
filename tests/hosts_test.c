/* Each program in hosts/ must pass while it is recorded, and must really have been sampled. */
#include <string.h>

#include "tests/support/harness.h"

static const char *const hosts[] = {
    "blocked_signals", "contended_locks",  "daemonize",       "dlopen_loop",     "dlopen_runpath",
    "exit_status",     "file_size_limit",  "fork_threads",    "jemalloc_linked", "jit_frames",
    "lowest_fd",       "main_thread_exit", "malloc_contract", "operator_new",    "outside_main",
    "own_children",    "phdr_callback",    "register_frame",  "short_threads",   "small_stack",
    "spawn_exec",      "unshare_user",     "unwinding",
};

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

static void passes_while_recorded(void **state) {
    const char *host = *state;
    const char *const setups[] = {"", "--interval 32k --rotate 20ms --locks",
                                  "--interval 32k --rotate 20ms --locks --background always"};
    for (size_t i = 0; i < COUNT(setups); i++) {
        /* The watchdog is for hangs, and must not trip on a busy machine. */
        outcome result = run("HOST_TIMEOUT=90 $TENURE run --no-report -o recording%zu %s -- "
                             "$ROOT/tests/hosts/%s | tail -1",
                             i, setups[i], host);
        assert_string_equal(result.err, "");
        assert_string_equal(result.out, "ok\n");
        assert_int_equal(result.status, 0);
    }
    assert_lacks(output_of("$TENURE report recording1"), "damaged");
    if (strstr(output_of("$ROOT/tests/hosts/%s", host), "skipped")) {
        skip();
    }
    /* That one's limit leaves no room for a chunk, wherever it allocates. */
    assert_true(allocated_in(report_on("recording1")) > 1e6 ||
                strcmp(host, "file_size_limit") == 0);
}

int main(void) {
    struct CMUnitTest tests[COUNT(hosts)];
    for (size_t i = 0; i < COUNT(hosts); i++) {
        tests[i] = (struct CMUnitTest){hosts[i], passes_while_recorded, enter_scratch_folder,
                                       leave_scratch_folder, (void *)hosts[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
