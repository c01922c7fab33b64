/* The lock probe's place in a recording. */
#pragma once

#include "checkpoint/wait_ledger.h"

/* Call these two under the control lock. */
void locks_follow_recording(const tenure_options *options); /* NULL when it ends */
void locks_forget_after_fork(void);

wait_source locks_wait_source(void);
