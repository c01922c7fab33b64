/* When the next chunk is due. Times count from the start of the recording. Any thread may ask; the
 * one that rotates makes the changes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "platform/os.h"

#define REQUEST_CHECK_NS (250 * NS_PER_MS)

/* What tells an idle process from an active one. */
typedef struct process_activity {
    int64_t time_ns, live_bytes, anonymous_bytes;
    double cpu_seconds; /* NaN if unknown */
} process_activity;

typedef struct past_search {
    int64_t time_ns, cost_ns, live_bytes;
} past_search;

typedef struct schedule {
    _Atomic int64_t due_ns;
    _Atomic int64_t request_check_ns;
    _Atomic int64_t high_water; /* live bytes in the recent chunks */
    double fixed_seconds;       /* 0 to follow the age */
    double shortest_seconds;
    double budget_share; /* of one core */
    uint64_t random;
    uint64_t chunk_count, chunk_size; /* the latter of the latest */
    process_activity at_last_chunk;   /* all zero before the first, and after one that failed */
    past_search last_search;          /* all zero before the first */
} schedule;

void schedule_start(schedule *plan, double rotate_seconds, double budget_percent, uint64_t seed);

/* When writing a chunk exceeds the budget, the period is stretched, up to fourfold. An old
 * process also writes large chunks less often. */
void schedule_note_chunk(schedule *plan, int64_t now_ns, int64_t live_bytes, size_t size,
                         double cost_ns);

/* Whether the chunk that is due would only repeat the last one, and so has been put off. One still
 * comes at a quarter of the age, or five minutes, which is enough for a verdict. */
bool schedule_skip_if_idle(schedule *plan, process_activity now);

/* Within which a process that is not stuck writes again, with time to spare. */
int64_t schedule_longest_silence_ns(const schedule *plan, int64_t now_ns);

/* Whether live bytes have risen so far, beyond the noise of sampling at `interval`, that the
 * process might be killed before the next chunk. */
bool schedule_sees_jump(const schedule *plan, int64_t live_bytes, double interval);

/* Whether searches would still take only their share of the time. */
bool schedule_affords_search(const schedule *plan, int64_t now_ns);

/* Whether to search for holders unasked. A program may be killed, or empty its containers, before
 * the search at its exit. */
bool schedule_wants_search(const schedule *plan, int64_t now_ns, int64_t live_bytes);

/* Whether one more search is worth delaying the exit for. */
bool schedule_allows_wait_for_search(const schedule *plan, int64_t now_ns, int64_t live_bytes);
