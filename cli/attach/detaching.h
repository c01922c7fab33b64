/* Ends the recording of running processes. */
#pragma once

#include "cli/attach/target.h"

/* Waits for its last chunk. Returns NULL, or else the cause, to be freed. */
char *detach_from(target *self);

/* The processes that record beside `self`, which may have ended, in the folder that it calls
 * `folder`. */
typedef struct run_members {
    uint64_t run_id;
    char folder[OS_PATH_MAX];
    int ancestor; /* of them all; 0 for any */
} run_members;

run_members members_beside(const target *self);

/* Adds those that it has detached to `count`. False, with complaints, if any is left. */
bool detach_members(const run_members *members, size_t *count);
