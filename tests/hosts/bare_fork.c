/* Children that skip the fork handlers, by _Fork, clone and the raw system call, allocate, change
   their rights and exit. */
#include "host.h"
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { STACK = 256 * 1024, STATUS = 7 };

static int live_and_exit(void *unused) {
    arm_watchdog();
    churn_past_checkpoint();
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(outcome_in_child(churn_past_checkpoint) == 0);
    exit(STATUS);
}

static void check_child(pid_t child) {
    if (child == 0) {
        live_and_exit(NULL);
    }
    CHECK(child > 0 && outcome_of(child) == STATUS);
    churn(4 * MIB);
}

int main(void) {
    churn(4 * MIB);
    check_child(_Fork());
    check_child((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    check_child(clone(live_and_exit, map_guarded(STACK) + STACK, SIGCHLD, NULL));
    return pass();
}
