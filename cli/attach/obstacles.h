/* Why a process cannot be attached to. Each text has the cause and the remedy, and is to be freed.
 */
#pragma once

#include "cli/attach/target.h"

/* Opens the target, which is to be closed in any case. NULL if a thread of it can be borrowed. */
char *open_for_tracing(target *self, int pid);

/* NULL if a recording can begin in it. */
char *why_not_recordable(const target *self);

/* NULL if it has a recording that can be ended. */
char *why_not_detachable(const target *self);

/* NULL if its seccomp filters can be read of one thread, and hold for all. */
char *why_filters_are_unknown(const target *self);

/* After the kernel has refused, with that negated errno. */
char *why_not_traceable(const target *self, int error);

/* For a thread that is stopped. NULL unless a seccomp filter might forbid tenure's system calls. */
char *why_filter_forbids(int tid);
