#include "holders/search_clone.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "holders/clone/scratch.h"
#include "platform/memory_limit.h"
#include "platform/os.h"
#include "platform/process.h"

#define TOO_SLOW "it did not end within the deadline, which search-deadline sets"
#define NO_MEMORY "there is too little free memory for a clone of the process"

enum { MIN_HEADROOM = 16 << 20, FIRST_POLL_NS = NS_PER_MS / 8, LONGEST_POLL_NS = 20 * NS_PER_MS };

#define CHILDREN_NAMESPACE "/proc/thread-self/ns/pid_for_children"

/* The first child after unshare(CLONE_NEWPID) is that namespace's init, whose exit ends it. */
static bool children_get_other_ids(void) {
    char own[OS_PATH_MAX];
    char children[OS_PATH_MAX];
    os_read_link("/proc/thread-self/ns/pid", own);
    os_read_link(CHILDREN_NAMESPACE, children);
    return strcmp(own, children) != 0;
}

const char *reason_not_to_clone(void) {
    if (children_get_other_ids()) {
        return os_stat(CHILDREN_NAMESPACE, &(struct stat){0}) == 0
                   ? "the process's children go into another PID namespace"
                   : "this kernel does not show which PID namespace a clone would go into";
    }
    /* For the search's own lists, and for the pages that the host writes meanwhile. */
    return memory_headroom() < MIN_HEADROOM + process_own_memory().anonymous_bytes / 2 ? NO_MEMORY
                                                                                       : NULL;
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
    int pid = os_clone_quietly();
    if (pid == 0) {
        process_leave_descriptor_table(true);
        os_die_after(allowed_ns);
        os_name_thread("tenure-search");
        clone->answer->virtual_bytes = process_own_memory().virtual_bytes;
        be_first_to_be_killed();
        os_forbid_core_dump();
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
        return WEXITSTATUS(status) == CLONE_OUT_OF_MEMORY ? NO_MEMORY : "it ended early";
    }
    return WTERMSIG(status) == SIGALRM   ? TOO_SLOW
           : WTERMSIG(status) == SIGKILL ? "it was killed"
                                         : "it crashed";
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
                         ? TOO_SLOW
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
