/* When the next chunk is due. Times count from the start of the recording. Any thread may ask; the
 * one that rotates makes the changes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/os.h"

#define REQUEST_CHECK_NS (250 * NS_PER_MS)

typedef struct schedule {
    _Atomic int64_t due_ns;
    _Atomic int64_t request_check_ns;
    _Atomic int64_t high_water; /* live bytes in the recent chunks */
    double fixed_seconds;       /* 0 to follow the age */
    double shortest_seconds;
    double budget_share; /* of one core */
    uint64_t random;
} schedule;

void schedule_start(schedule *plan, double rotate_seconds, double budget_percent, uint64_t seed);

/* Dear chunks come later, up to four times. */
void schedule_note_chunk(schedule *plan, int64_t now_ns, int64_t live_bytes, double cost_ns);

/* Whether live bytes have risen so far, beyond the noise of sampling at `interval`, that the
 * process might be killed before the next chunk. */
bool schedule_sees_jump(const schedule *plan, int64_t live_bytes, double interval);
