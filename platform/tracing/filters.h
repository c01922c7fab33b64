/* The seccomp filters of another process. */
#pragma once

#include <stdbool.h>

/* For a thread that is stopped. Sets `forbidden` to a system call of tenure's that a filter may not
 * allow, or NULL. Returns 0, or a negated errno: reading filters takes CAP_SYS_ADMIN. */
int check_filters_of(int tid, bool is_root, const char **forbidden);
