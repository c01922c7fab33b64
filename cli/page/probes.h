/* The page's charts of waits for locks, and of usage. */
#pragma once

#include "cli/page/parts.h"

/* null unless they were profiled. */
json_t *page_locks(page *target, const tenure_process *process);

json_t *page_usage(const page *target, const tenure_process *process);
