/* Runs with no descriptors, no processes, a small stack, next to no address space to spare, and
   with all its memory locked. Its limits stay as it set them. */
#include "host.h"
#include <malloc.h>

static void run_within(int resource, rlim_t value) {
    struct rlimit limit;
    set_soft_limit(resource, value);
    errno = EDOM;
    free(malloc(KIB));
    CHECK(errno == EDOM);
    churn_past_checkpoint();
    CHECK(seteuid(geteuid()) == 0);
    CHECK(getrlimit(resource, &limit) == 0 && limit.rlim_cur == value);
}

static void without_descriptors(void) {
    run_within(RLIMIT_NOFILE, 0);
}

static void without_processes(void) {
    run_within(RLIMIT_NPROC, 0);
}

static void with_small_stack(void) {
    run_within(RLIMIT_STACK, 64 * KIB);
}

/* The heap has grown beforehand, and is never trimmed. */
static void without_address_space(void) {
    CHECK(mallopt(M_TRIM_THRESHOLD, INT_MAX) && mallopt(M_MMAP_MAX, 0));
    free(malloc(4 * MIB));
    run_within(RLIMIT_AS, status_bytes("VmSize:"));
}

static void with_memory_locked(void) {
    if (mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) == 0 && geteuid() == 0) {
        churn_past_checkpoint();
        CHECK(outcome_in_child(churn_past_checkpoint) == 0);
    }
}

int main(void) {
    void (*const situations[])(void) = {without_descriptors, without_processes, with_small_stack,
                                        without_address_space, with_memory_locked};
    for (size_t i = 0; i < COUNT(situations); i++) {
        churn(MIB);
        CHECK(outcome_in_child(situations[i]) == 0);
    }
    return pass();
}
