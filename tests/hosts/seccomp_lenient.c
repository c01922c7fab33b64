/* Probes for seccomp, fails to install a filter, and then installs one that forbids next to
   nothing. With an argument, it tries instead each filter that kills for one call which it does not
   make. */
#include "seccomp.h"

static void try_each_call(void) {
    enum { HIGHEST_CALL = 470 };
    for (unsigned number = 0; number <= HIGHEST_CALL; number++) {
        if (number == SYS_brk || number == SYS_exit_group) {
            continue;
        }
        pid_t child = checked_fork();
        if (child == 0) {
            kill_for(number);
            churn(MIB / 4);
            exit(0);
        }
        if (outcome_of(child) != 0) {
            fail_at(__FILE__, (int)number, "somebody made the system call of this number");
        }
    }
}

static void fail_to_install(void) {
    struct sock_filter unfinished[] = {RETURN(SECCOMP_RET_KILL_PROCESS), LOAD(nr)};
    size_t page = (size_t)getpagesize();
    struct sock_fprog *unreadable = (struct sock_fprog *)(map_guarded(page) + page);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) == -1 && errno == EINVAL);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, unreadable) == -1 && errno == EFAULT);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PROGRAM(unfinished)) == -1 && errno == EINVAL);
}

int main(int argc, char **argv) {
    if (!has_seccomp()) {
        return skip("there is no seccomp");
    }
    if (argc > 1) {
        free(malloc(1)); /* the first sets up the allocator, with calls of its own */
        try_each_call();
        return pass();
    }
    fail_to_install();
    kill_for(SYS_ptrace);
    churn_past_checkpoint();
    kill_for(SYS_clone3);
    churn_past_checkpoint();
    return pass();
}
