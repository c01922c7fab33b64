#include "holders/clone_limits.h"

#include "platform/memory_limit.h"
#include "platform/os.h"
#include "platform/process.h"

enum { MIN_RESERVE = 16 << 20, MIN_ALLOWANCE = 64 << 20, CHECK_NS = 10 * NS_PER_MS };

const char *clone_ending_text(int status) {
    static const char *const texts[CLONE_ENDINGS] = {
        [CLONE_OUT_OF_MEMORY] = "there is too little free memory for a clone of the process",
        [CLONE_NEAR_GROUP_LIMIT] =
            "the cgroup's memory limit is too near for a clone of the process",
        [CLONE_NEAR_COMMIT_LIMIT] =
            "the machine's commit limit is too near for a clone of the process",
        [CLONE_TOO_LARGE] = "it needed more than half as much memory as the process",
        [CLONE_TOO_SLOW] = "it did not end within the deadline, which search-deadline sets",
    };
    return status < CLONE_ENDINGS ? texts[status] : NULL;
}

/* The reserve is for what the host copies until the clone has noticed, and is gone. */
clone_limits clone_limits_for(bool host_runs_on) {
    process_memory host = process_own_memory();
    uint64_t copyable = host_runs_on ? host.anonymous_bytes : 0;
    return (clone_limits){.copyable = copyable,
                          .reserve = MIN_RESERVE + copyable / 4,
                          .likely_bytes = host.anonymous_bytes / 8,
                          .most_bytes = MIN_ALLOWANCE + host.resident_bytes / 2,
                          .committed_bytes = host.data_bytes};
}

static clone_ending lack_of(uint64_t bytes, group_memory group) {
    return group.room < bytes          ? CLONE_NEAR_GROUP_LIMIT
           : room_in_machine() < bytes ? CLONE_OUT_OF_MEMORY
                                       : CLONE_GOES_ON;
}

/* If the clone reacts too late, the OOM killer takes it first. Where that would take the host too,
 * there must be room for the worst. */
clone_ending clone_limits_admit(const clone_limits *limits) {
    if (room_to_commit() < limits->committed_bytes + COMMIT_RESERVE) {
        return CLONE_NEAR_COMMIT_LIMIT;
    }
    group_memory group = tightest_memory_group();
    uint64_t for_host = group.dies_as_one ? MIN_RESERVE + limits->copyable : limits->reserve;
    return lack_of(for_host + limits->likely_bytes, group);
}

/* Set in the clone alone. */
static struct {
    int host_id;
    int64_t deadline_ns;
    uint64_t reserve, most_anonymous_bytes;
} watched;

/* The kernel's parent-death signal will not do: it comes when the cloning thread ends, and not at
 * all if that thread's user may no longer signal the clone. */
static void check_limits(int signal) {
    (void)signal;
    int parent = os_parent_id();
    if (parent >= 0 && parent != watched.host_id) {
        os_exit(0);
    }
    keep_commit_reserve(0);
    clone_ending ending = os_monotonic_ns() > watched.deadline_ns ? CLONE_TOO_SLOW
                          : process_own_memory().anonymous_bytes > watched.most_anonymous_bytes
                              ? CLONE_TOO_LARGE
                              : lack_of(watched.reserve, tightest_memory_group());
    if (ending != CLONE_GOES_ON) {
        os_exit(ending);
    }
    os_set_alarm(CHECK_NS);
}

void clone_limits_enforce(const clone_limits *limits, int host_id, int64_t deadline_ns) {
    watched.host_id = host_id;
    watched.deadline_ns = deadline_ns;
    watched.reserve = limits->reserve;
    watched.most_anonymous_bytes = process_own_memory().anonymous_bytes + limits->most_bytes;
    os_handle_alarms(check_limits);
    os_set_alarm(CHECK_NS);
}
