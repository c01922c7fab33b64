/* Enters sandboxes that kill for any system call but the host's own, in each of the usual ways,
   and goes on allocating, mapping, forking and ending. */
#include "seccomp.h"

#define ALLOW(name) RETURN_IF(SYS_##name, SECCOMP_RET_ALLOW)

static struct sock_filter own_calls[] = {LOAD(nr),
                                         ALLOW(brk),
                                         ALLOW(mmap),
                                         ALLOW(munmap),
                                         ALLOW(write),
                                         ALLOW(exit_group),
                                         ALLOW(clock_nanosleep),
                                         ALLOW(nanosleep),
                                         ALLOW(rt_sigprocmask),
                                         ALLOW(clone),
                                         ALLOW(set_robust_list),
                                         ALLOW(wait4),
                                         ALLOW(execve),
                                         ALLOW(timer_create),
                                         ALLOW(timer_settime),
                                         RETURN(SECCOMP_RET_KILL_PROCESS)};

static void by_prctl(void) {
    void *earlier = malloc(8 * MIB);
    install_filter(PROGRAM(own_calls));
    free(earlier);
    churn_past_checkpoint();
    void *mapped = mmap(NULL, 8 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapped != MAP_FAILED && munmap(mapped, 8 * MIB) == 0);
    CHECK(outcome_in_child(churn_past_checkpoint) == 0);
    CHECK(execl("/no/such/program", "program", NULL) == -1 && errno == ENOENT);
}

static void on_all_threads(void) {
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  PROGRAM(own_calls)) == 0);
    churn_past_checkpoint();
}

static void without_fork_handlers(void) {
    pid_t child = _Fork();
    if (child == 0) {
        on_all_threads();
        _exit(0);
    }
    CHECK(outcome_of(child) == 0);
}

/* Which calls it kills for shows only in their arguments. */
static void by_argument(void) {
    struct sock_filter no_new_files[] = {LOAD(nr),
                                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
                                         LOAD(args[2]),
                                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT, 0, 1),
                                         RETURN(SECCOMP_RET_TRAP),
                                         RETURN(SECCOMP_RET_ALLOW)};
    install_filter(PROGRAM(no_new_files));
    churn_past_checkpoint();
}

/* Even reading the clock is fatal here. The small blocks come from glibc's per-thread cache. */
static void in_strict_mode(void) {
    free(malloc(1000));
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0) {
        CHECK(errno == EINVAL); /* there is a filter already */
        return;
    }
    for (int i = 0; i < 10000; i++) {
        free(malloc(1000));
    }
    syscall(SYS_exit, 0);
}

static void by_libseccomp(void) {
    void *library = dlopen("libseccomp.so.2", RTLD_NOW);
    if (!library) {
        return;
    }
    void *(*init)(uint32_t) = symbol_of(library, "seccomp_init");
    int (*add_rule)(void *, uint32_t, int, unsigned, ...) = symbol_of(library, "seccomp_rule_add");
    int (*load)(void *) = symbol_of(library, "seccomp_load");
    void *filter = init(SECCOMP_RET_ALLOW);
    CHECK(filter && add_rule(filter, SECCOMP_RET_TRAP, SYS_openat, 0) == 0 && load(filter) == 0);
    churn_past_checkpoint();
}

/* As a launcher does: the filter is meant for the program that it starts. */
static void before_exec(void) {
#ifdef SYS_mkdir
    kill_for(SYS_mkdir);
#else
    kill_for(SYS_mkdirat);
#endif
    CHECK(execl("/proc/self/exe", "seccomp_sandbox", "launched", NULL) == 0);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        churn_past_checkpoint();
        return 0;
    }
    if (!has_seccomp()) {
        return skip("there is no seccomp");
    }
    void (*const ways[])(void) = {by_prctl,    on_all_threads, without_fork_handlers,
                                  by_argument, in_strict_mode, by_libseccomp,
                                  before_exec};
    churn(8 * MIB); /* also sets up the allocator, which takes calls of its own */
    for (size_t i = 0; i < COUNT(ways); i++) {
        CHECK(outcome_in_child(ways[i]) == 0);
    }
    install_filter(PROGRAM(own_calls));
    churn(8 * MIB);
    return pass();
}
