/* The clone's memory, and the limits before which it gives up. */
#include <stdlib.h>

#include "tests/support/harness.h"

#define CRAMPED "env TENURE_OPTIONS=directory=recording,interval=256k $ROOT/tests/programs/cramped "
#define USAGE_FILE "/sys/fs/cgroup/memory.current"

static void the_clone_is_far_smaller_than_a_heap_of_small_objects(void **state) {
    assert_true(atof(output_of(CRAMPED)) < 64e6 / 4);
    assert_held(site_in(only_process_in("recording"), "main"), "runtime", "cells");
}

/* With this folder for the cgroup's, and its files for two of the kernel's. */
static const char *report_after(const char *setup, const char *arguments) {
    if (run("unshare -Urm mount --bind . /sys/fs/cgroup").status != 0) {
        skip();
    }
    output_of("rm -rf recording memory.*; echo 0 > overcommit; cat /proc/meminfo > meminfo; %s",
              setup);
    output_of("unshare -Urm sh -c \"mount --bind . /sys/fs/cgroup && mount --bind meminfo "
              "/proc/meminfo && "
              "mount --bind overcommit /proc/sys/vm/overcommit_memory && " CRAMPED "%s\"",
              arguments);
    return output_of("$TENURE report recording | tr -s ' \\n' ' '");
}

#define GROUP_WITH_ROOM(megabytes) \
    "echo 900000000 > memory.max; echo $(((900 - " #megabytes ") * 1000000)) > memory.current; "

static void it_gives_up_before_the_cgroup_s_limit(void **state) {
    const char *cause = "the cgroup's memory limit is too near";
    assert_contains(report_after(GROUP_WITH_ROOM(30), ""), cause);
    assert_contains(report_after(GROUP_WITH_ROOM(70), ""), "held by cells");
    assert_contains(report_after(GROUP_WITH_ROOM(70), USAGE_FILE " 875000000"), cause);
    assert_contains(report_after(GROUP_WITH_ROOM(70) "echo 1 > memory.oom.group", ""), cause);
    assert_contains(report_after(GROUP_WITH_ROOM(70) "echo 850000000 > memory.high", ""), cause);
}

/* In version 1, whose groups can have both processes and children. The limit is the parent's. */
static void pages_that_the_host_writes_count_against_a_real_cgroup(void **state) {
    const char *group = text("/sys/fs/cgroup/memory$(sed -n 's/^[0-9]*:memory://p' "
                             "/proc/self/cgroup)/tenure-%s",
                             output_of("basename $PWD | tr -d '\\n'"));
    if (run("g=%s; test -e ${g%%/*}/memory.limit_in_bytes && mkdir $g", group).status != 0) {
        skip();
    }
    outcome result = run("g=%s; mkdir $g/inner && echo 130000000 > $g/memory.limit_in_bytes && "
                         "sh -c \"echo \\$\\$ > $g/inner/cgroup.procs && exec " CRAMPED
                         "/dev/null x\"; cat $g/memory.failcnt $g/memory.max_usage_in_bytes >&2; "
                         "rmdir $g/inner $g",
                         group);
    char *peak = NULL;
    assert_int_equal(strtol(result.err, &peak, 10), 0);
    assert_between(atof(peak), 90e6, 125e6);
    assert_contains(output_of("$TENURE report recording | tr -s ' \\n' ' '"),
                    "the cgroup's memory limit is too near");
}

#define COMMITTED(kibibytes)                                 \
    "echo 2 > overcommit; printf 'Committed_AS: " #kibibytes \
    " kB\\nCommitLimit: 9000000 kB\\n' > meminfo"

static void it_gives_up_before_the_commit_limit(void **state) {
    const char *cause = "the machine's commit limit is too near";
    assert_contains(report_after(COMMITTED(8830000), ""), cause);
    assert_contains(report_after(COMMITTED(1000000), ""), "held by cells");
    assert_contains(report_after(COMMITTED(1000000), "meminfo 'Committed_AS: 8900000'"), cause);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_clone_is_far_smaller_than_a_heap_of_small_objects),
        TEST(it_gives_up_before_the_cgroup_s_limit),
        TEST(pages_that_the_host_writes_count_against_a_real_cgroup),
        TEST(it_gives_up_before_the_commit_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
