#include "holders/search_clone.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "holders/clone_limits.h"
#include "platform/os.h"
#include "platform/process.h"

enum { FIRST_POLL_NS = NS_PER_MS / 8, LONGEST_POLL_NS = 20 * NS_PER_MS };

#define CHILDREN_NAMESPACE "/proc/thread-self/ns/pid_for_children"

/* The first child after unshare(CLONE_NEWPID) is that namespace's init, whose exit ends it. */
static bool children_get_other_ids(void) {
    char own[OS_PATH_MAX];
    char children[OS_PATH_MAX];
    os_read_link("/proc/thread-self/ns/pid", own);
    os_read_link(CHILDREN_NAMESPACE, children);
    return strcmp(own, children) != 0;
}

const char *reason_not_to_clone(search_clone *clone, bool host_runs_on) {
    if (children_get_other_ids()) {
        return os_stat(CHILDREN_NAMESPACE, &(struct stat){0}) == 0
                   ? "the process's children go into another PID namespace"
                   : "this kernel does not show which PID namespace a clone would go into";
    }
    clone->limits = clone_limits_for(host_runs_on);
    return clone_ending_text(clone_limits_admit(&clone->limits));
}

static void be_first_to_be_killed(void) {
    int file = os_open("/proc/self/oom_score_adj", O_WRONLY);
    if (file >= 0) {
        os_write_at(file, "1000", strlen("1000"), 0);
        os_close(file);
    }
}

void clone_start(search_clone *clone, double seconds, void (*work)(void *context), void *context) {
    int64_t allowed_ns = (int64_t)(seconds * NS_PER_S);
    uint64_t size_before = process_own_memory().virtual_bytes;
    int64_t start_ns = os_monotonic_ns();
    int host_id = os_process_id();
    int pid = os_clone_quietly();
    if (pid == 0) {
        process_leave_descriptor_table(true);
        os_name_thread("tenure-search");
        clone->answer->virtual_bytes = process_own_memory().virtual_bytes;
        be_first_to_be_killed();
        os_forbid_core_dump();
        clone_limits_enforce(&clone->limits, host_id, start_ns + allowed_ns);
        work(context);
        os_exit(0);
    }
    clone->pause_ns = os_monotonic_ns() - start_ns;
    uint64_t size_after = process_own_memory().virtual_bytes;
    clone->host_virtual_bytes = size_before < size_after ? size_before : size_after;
    clone->give_up_ns = start_ns + allowed_ns + NS_PER_S;
    clone->pid = pid > 0 ? pid : 0;
    clone->problem = pid > 0 ? NULL : "the system refused a clone of the process";
}

static const char *cause_of_end(int status) {
    if (WIFEXITED(status)) {
        const char *cause = clone_ending_text(WEXITSTATUS(status));
        return cause ? cause : "it ended early";
    }
    return WTERMSIG(status) == SIGKILL ? "it was killed" : "it crashed";
}

bool clone_has_ended(search_clone *clone) {
    int status = 0;
    if (clone->pid == 0) {
        return true;
    }
    if (os_reap(clone->pid, &status) == 0) {
        if (os_monotonic_ns() > clone->give_up_ns) {
            os_kill(clone->pid); /* it was stopped, or a tracer disarmed its timer */
        }
        return false;
    }
    clone->pid = 0;
    clone->problem = os_monotonic_ns() > clone->give_up_ns && WTERMSIG(status) == SIGKILL
                         ? clone_ending_text(CLONE_TOO_SLOW)
                         : cause_of_end(status);
    /* Memory that is marked MADV_DONTFORK is not in the clone. */
    clone->answer->misses_memory |= clone->answer->virtual_bytes < clone->host_virtual_bytes;
    return true;
}

void clone_await(search_clone *clone) {
    _Atomic uint32_t never = 0;
    for (int64_t poll_ns = FIRST_POLL_NS; !clone_has_ended(clone);) {
        os_wait(&never, 0, poll_ns);
        poll_ns += poll_ns < LONGEST_POLL_NS ? poll_ns / 4 : 0;
    }
}
