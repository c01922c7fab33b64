#include "runtime/schedule.h"

#include <stdlib.h>

#include "base/chance.h"
#include "options/settings.h"

enum { CHUNKS_PER_AGE = 20, LONGEST_SECONDS = 10, MAX_STRETCH = 4 };
enum { USUAL_CHUNK_SIZE = 333000, MAX_STRETCH_FOR_SIZE = 3 };
enum { SMALLEST_JUMP = 8 << 20, JUMP_NOISE_INTERVALS = 8, HIGH_WATER_DECAY_CHUNKS = 16 };
enum { IDLE_CHUNKS_PER_AGE = 4, LONGEST_IDLE_SECONDS = 300, IDLE_RESIDENT_DRIFT = 256 << 10 };

/* The first verdict waits for these, so they are not put off for their cost. */
enum { PUNCTUAL_CHUNKS = 12 };

static const double max_jitter = 0.3, jump_factor = 1.1, idle_core_share = 0.01;
static const double lean_budget_percent = 2, lean_shortest_s = 0.5, usual_shortest_s = 0.1;

/* Searches come at these multiples of the last one's age, and take a tenth of the time at most. */
static const double search_step_if_grown = 4 / 3.0, search_step = 3;
enum {
    FIRST_SEARCH_NS = 500 * NS_PER_MS,
    TIME_PER_SEARCH_COST = 10,
    MIN_BYTES_WORTH_A_WAIT = 256 << 10
};

static double longest_seconds(const schedule *plan) {
    return LONGEST_SECONDS *
           min(MAX_STRETCH_FOR_SIZE, max(1, (double)plan->chunk_size / USUAL_CHUNK_SIZE));
}

static void plan_next(schedule *plan, int64_t now_ns, double cost_ns) {
    double seconds = plan->fixed_seconds;
    if (seconds == 0) {
        double age = (double)now_ns / NS_PER_S;
        double affordable_share = MAX_CHUNK_SHARE_OF_BUDGET * plan->budget_share;
        /* Jitter keeps the chunks from falling in step with a cycle of the program. */
        double jitter = 1 - max_jitter + 2 * max_jitter * random_uniform(&plan->random);
        seconds =
            jitter * min(max(age / CHUNKS_PER_AGE, plan->shortest_seconds), longest_seconds(plan));
        cost_ns = plan->chunk_count < PUNCTUAL_CHUNKS ? 0 : cost_ns;
        seconds = max(seconds, min(cost_ns / NS_PER_S / affordable_share, MAX_STRETCH * seconds));
    }
    plan->due_ns = now_ns + (int64_t)(seconds * NS_PER_S);
}

void schedule_start(schedule *plan, double rotate_seconds, double budget_percent, uint64_t seed) {
    plan->fixed_seconds = rotate_seconds;
    plan->shortest_seconds =
        budget_percent < lean_budget_percent ? lean_shortest_s : usual_shortest_s;
    plan->budget_share = budget_percent / 100;
    plan->random = seed;
    plan->high_water = 0;
    plan->chunk_count = plan->chunk_size = 0;
    plan->at_last_chunk = (process_activity){0};
    plan->last_search = (past_search){0};
    plan->request_check_ns = REQUEST_CHECK_NS;
    plan_next(plan, 0, 0);
}

void schedule_note_chunk(schedule *plan, int64_t now_ns, int64_t live_bytes, size_t size,
                         double cost_ns) {
    plan->chunk_size = size;
    /* The mark decays slowly, or memory that rises and falls would count as a jump each time. */
    int64_t sunk = plan->high_water - plan->high_water / HIGH_WATER_DECAY_CHUNKS;
    plan->high_water = live_bytes > sunk ? live_bytes : sunk;
    plan->chunk_count++;
    plan_next(plan, now_ns, cost_ns);
}

bool schedule_skip_if_idle(schedule *plan, process_activity now) {
    const process_activity *last = &plan->at_last_chunk;
    double age = (double)now.time_ns / NS_PER_S;
    double seconds = (double)(now.time_ns - last->time_ns) / NS_PER_S;
    bool skips = plan->fixed_seconds == 0 &&
                 seconds < min(age / IDLE_CHUNKS_PER_AGE, LONGEST_IDLE_SECONDS) &&
                 now.cpu_seconds - last->cpu_seconds < idle_core_share * seconds &&
                 now.live_bytes == last->live_bytes &&
                 llabs(now.anonymous_bytes - last->anonymous_bytes) < IDLE_RESIDENT_DRIFT;
    if (skips) {
        plan_next(plan, now.time_ns, 0);
    }
    return skips;
}

int64_t schedule_longest_silence_ns(const schedule *plan, int64_t now_ns) {
    double idle = min((double)now_ns / NS_PER_S / IDLE_CHUNKS_PER_AGE, LONGEST_IDLE_SECONDS);
    return (int64_t)((MAX_STRETCH_FOR_SIZE * LONGEST_SECONDS + 2 * max(idle, plan->fixed_seconds)) *
                     NS_PER_S);
}

bool schedule_sees_jump(const schedule *plan, int64_t live_bytes, double interval) {
    return (double)live_bytes > jump_factor * (double)plan->high_water +
                                    max(SMALLEST_JUMP, JUMP_NOISE_INTERVALS * interval);
}

bool schedule_affords_search(const schedule *plan, int64_t now_ns) {
    return now_ns - plan->last_search.time_ns >= TIME_PER_SEARCH_COST * plan->last_search.cost_ns;
}

bool schedule_wants_search(const schedule *plan, int64_t now_ns, int64_t live_bytes) {
    double step = live_bytes > plan->last_search.live_bytes ? search_step_if_grown : search_step;
    return now_ns >= FIRST_SEARCH_NS && live_bytes > 0 &&
           (double)now_ns >= step * (double)plan->last_search.time_ns &&
           schedule_affords_search(plan, now_ns);
}

bool schedule_allows_wait_for_search(const schedule *plan, int64_t now_ns, int64_t live_bytes) {
    return live_bytes >= MIN_BYTES_WORTH_A_WAIT &&
           now_ns >= TIME_PER_SEARCH_COST * plan->last_search.cost_ns;
}
