#include "sampler/interval.h"

#include <math.h>
#include <string.h>

#include "base/chance.h"
#include "options/settings.h"
#include "platform/lock.h"

enum {
    BUCKET_SIZE = 2000,
    CREDIT_NS = 7000,
    UNTIMED_NS = 2000, /* of a sample's cost: its free, its place in chunks, the caches it cooled */
    SMALLEST_GRANT = 128, /* of credits, after a doubling */
    GRANTS_PER_S = 7,
    HALF_LIVES_PER_AGE = 4,
    SMALLEST_INTERVAL = 64,
    LONGEST_HALF_LIFE_S = 600,
};

static const double largest_interval = 0x1p40, min_price = 0.5, max_price = 4;
static const double min_core_share = 0.125, target_use_of_budget = 0.8;

static double seconds(int64_t ns) {
    return (double)ns / NS_PER_S;
}

static bool follows_budget(const interval_control *control) {
    return control->fixed_interval < 0;
}

static double affordable_rate(const interval_control *control) {
    return control->full_rate * control->core_share * control->budget_left;
}

void interval_configure(interval_control *control, uint64_t fixed_interval, double budget_percent) {
    control->core_share = 1;
    control->budget_left = 1;
    control->full_rate = budget_percent / 100 * NS_PER_S / CREDIT_NS;
    control->credits = BUCKET_SIZE;
    control->fixed_interval = -1;
    if (fixed_interval > 0) {
        control->fixed_interval = fixed_interval == 1 ? 0 : (double)fixed_interval;
        control->interval = control->fixed_interval;
    }
}

void interval_reset(interval_control *control) {
    control->interval = 0; /* by itself, since other threads read it without a lock */
    control->updated_ns = control->relaxed_ns = control->run_delay_ns = 0;
    control->spent_since_relaxed = 0;
    control->history = (interval_history){0};
    interval_configure(control, 0, 1);
}

static void advance(interval_control *control, int64_t now_ns) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (now_ns > control->updated_ns) {
        double elapsed = seconds(now_ns - control->updated_ns);
        control->history.integral += control->interval * elapsed;
        control->credits = min(BUCKET_SIZE, control->credits + affordable_rate(control) * elapsed);
        control->updated_ns = now_ns;
    }
}

/* While every allocation is sampled the price is fixed, so that a small program gets exact counts
 * on any machine. The upper limit is for a thread that was preempted during a sample. */
static double price_of_sample(const interval_control *control, int64_t sample_ns) {
    double credits = (double)(sample_ns + UNTIMED_NS) / CREDIT_NS;
    return control->interval == 0 ? 1 : min(max_price, max(min_price, credits));
}

void interval_count_sample(interval_control *control, int64_t sample_ns, int64_t now_ns) {
    double price = price_of_sample(control, sample_ns);
    advance(control, now_ns);
    control->spent_since_relaxed += price;
    if (follows_budget(control) && (control->credits -= price) < 0) {
        control->interval = min(largest_interval, max(SMALLEST_INTERVAL, 2 * control->interval));
        control->credits = max(SMALLEST_GRANT, affordable_rate(control) / GRANTS_PER_S);
    }
}

void interval_note_chunk(interval_control *control, double cost_ns, int64_t until_next_ns) {
    double budget_ns = control->full_rate * CREDIT_NS * seconds(until_next_ns);
    control->budget_left = 1 - min(MAX_CHUNK_SHARE_OF_BUDGET, cost_ns / budget_ns);
}

interval_history interval_history_until(interval_control *control, int64_t now_ns) {
    advance(control, now_ns);
    return control->history;
}

void interval_note_thinning(interval_control *control, double interval, int64_t now_ns) {
    advance(control, now_ns);
    control->interval = max(control->interval, interval);

    /* A thinning makes every earlier, weaker one moot. */
    interval_history *history = &control->history;
    while (history->thinning_count > 0 &&
           history->thinnings[history->thinning_count - 1].interval <= interval) {
        history->thinning_count--;
    }
    if (history->thinning_count == MAX_THINNINGS) {
        memmove(history->thinnings, history->thinnings + 1,
                (size_t)--history->thinning_count * sizeof(thinning));
    }
    history->thinnings[history->thinning_count++] = (thinning){now_ns, interval};
}

void interval_note_run_delay(interval_control *control, int64_t run_delay_ns, int64_t now_ns) {
    advance(control, now_ns);
    if (control->run_delay_ns > 0 && now_ns > control->relaxed_ns) {
        double waiting =
            seconds(run_delay_ns - control->run_delay_ns) / seconds(now_ns - control->relaxed_ns);
        control->core_share = min(1, max(min_core_share, 1 - waiting));
    }
    control->run_delay_ns = run_delay_ns;
}

void interval_relax(interval_control *control, bool table_has_room, int64_t now_ns) {
    advance(control, now_ns);
    double elapsed = seconds(now_ns - control->relaxed_ns);
    if (elapsed <= 0) {
        return;
    }
    double rate = control->spent_since_relaxed / elapsed;
    double used_share =
        follows_budget(control) ? rate / (target_use_of_budget * affordable_rate(control)) : 0;
    control->relaxed_ns = now_ns;
    control->spent_since_relaxed = 0;
    if (table_has_room && used_share < 1) {
        double half_life = min(seconds(now_ns) / HALF_LIVES_PER_AGE, LONGEST_HALF_LIFE_S);
        double fastest_fall = 1 - exponential_cdf(M_LN2 * elapsed / half_life);
        double lowered = control->interval * max(used_share, fastest_fall);
        control->interval = max(lowered < 1 ? 0 : lowered, control->fixed_interval);
    }
}
