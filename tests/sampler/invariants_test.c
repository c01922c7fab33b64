/* The assertions that guard all tests of the recorder do fire. */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/rotation.h"
#include "sampler/state.h"
#include "tests/support/recording.h"

static void assert_aborts(void (*misdeed)(void), const char *assertion) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        tenure_heap *heap = start_recording((tenure_options){.interval = 1});
        tenure_alloc(heap, object_number(0), 100);
        tenure_set_type(heap, object_number(0), "Session");
        if (dup2(creat("message", 0600), STDERR_FILENO) >= 0) {
            misdeed();
            tenure_rotate();
        }
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_contains(output_of("cat message"), assertion);
}

static void lock_against_the_ranks(void) {
    sampler_lock();
    lock_acquire(&rotation.lock, LOCK_ROTATION);
}

static void change_the_table_without_its_lock(void) {
    sample_table_reap_dead(&sampler.table);
}

static void miscount_the_live_bytes(void) {
    sampler.table.live_bytes++;
}

static void miscount_a_name(void) {
    sampler.names.names->uses++;
}

static void each_kind_of_broken_invariant_is_caught(void **state) {
    assert_aborts(lock_against_the_ranks, "holds_none_from(rank)");
    assert_aborts(sampler_unlock, "rank < LOCK_RANKS");
    assert_aborts(change_the_table_without_its_lock, "lock_is_held(LOCK_SAMPLER)");
    assert_aborts(miscount_the_live_bytes, "live_bytes");
    assert_aborts(miscount_a_name, "name->uses == 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(each_kind_of_broken_invariant_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
