/* Keeps the clone from outliving the host, and from taking memory that the host needs. */
#pragma once

#include "holders/clone/scratch.h"

typedef struct clone_limits {
    uint64_t copyable; /* what the host could write meanwhile, so that the kernel must copy it */
    uint64_t reserve;  /* that must stay free, in the cgroup and in the machine */
    uint64_t likely_bytes, most_bytes; /* of the clone's own */
    uint64_t committed_bytes;          /* that making the clone adds */
} clone_limits;

clone_limits clone_limits_for(bool host_runs_on);

/* In the host: CLONE_GOES_ON, or why there must be no clone. */
clone_ending clone_limits_admit(const clone_limits *limits);

/* In the clone, which from now on ends by itself, even inside a tracer that hangs. */
void clone_limits_enforce(const clone_limits *limits, int host_id, int64_t deadline_ns);

/* NULL for a status that is no reason to give up. */
const char *clone_ending_text(int status);
