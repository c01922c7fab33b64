/* What an open chunk hands out, whichever recorder wrote it. */
#pragma once

#include <tenure_reader.h>

#include "base/offline/memory.h"

typedef struct chunk_records {
    const tenure_module *program;
    LIST(tenure_sample) samples;
    LIST(tenure_trace_total) trace_totals;
    LIST(tenure_heap_total) heaps;
    LIST(tenure_thinning) thinnings;
    LIST(tenure_wait_total) wait_totals;
    LIST(tenure_long_wait) long_waits;
    LIST(tenure_thread_total) thread_totals;
} chunk_records;
