/* The lock probe's place in a recording. */
#pragma once

#include <tenure.h>

#include "probes/locks/ledger.h"

/* Call under the control lock. */
void locks_follow_recording(const tenure_options *options); /* NULL when it ends */

wait_source locks_wait_source(void);
