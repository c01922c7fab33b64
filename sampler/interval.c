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
    EXTRA_BUCKET_SIZE = 256,
    EXTRA_GRANT = 32,
    MAX_FOCUS = 20, /* so many allocations take the slow path for each sample of a busy context */
    HALF_LIVES_PER_AGE = 4,
    SMALLEST_INTERVAL = 64,
    LONGEST_HALF_LIFE_S = 600,
};

static const double largest_interval = 0x1p40, min_price = 0.5, max_price = 4;
static const double min_core_share = 0.125, target_use_of_budget = 0.8;
static const double extra_share_of_budget = 0.25;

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
    control->usual.credits = BUCKET_SIZE;
    control->extra.credits = EXTRA_BUCKET_SIZE;
    control->focus = 1;
    control->fixed_interval = -1;
    control->least_interval = 0;
    if (fixed_interval > 0) {
        control->fixed_interval = fixed_interval == 1 ? 0 : (double)fixed_interval;
        control->interval = control->fixed_interval;
    }
}

void interval_set_least(interval_control *control, double interval) {
    if (follows_budget(control)) {
        control->least_interval = interval;
        control->interval = max(control->interval, interval);
    }
}

static void keep_above_least(interval_control *control) {
    if (control->least_interval > 0) {
        control->interval = max(control->interval, control->least_interval);
        control->focus = min(control->focus, control->interval / control->least_interval);
    }
}

void interval_reset(interval_control *control) {
    control->interval = 0; /* by itself, since other threads read it without a lock */
    control->updated_ns = control->relaxed_ns = control->run_delay_ns = 0;
    control->usual = control->extra = (credit_bucket){0};
    control->history = (interval_history){0};
    interval_configure(control, 0, 1);
}

static void advance(interval_control *control, int64_t now_ns) {
    assert(lock_is_held(LOCK_SAMPLER));
    if (now_ns > control->updated_ns) {
        double elapsed = seconds(now_ns - control->updated_ns);
        double earned = affordable_rate(control) * elapsed;
        interval_range range = interval_range_of(control);
        control->history.integral += range.coarsest * elapsed;
        control->history.focus_integral += (range.coarsest - range.finest) * elapsed;
        control->extra.credits += control->focus > 1 ? extra_share_of_budget * earned : 0;
        double spilled = max(0, control->extra.credits - EXTRA_BUCKET_SIZE);
        control->extra.credits -= spilled;
        control->usual.credits = min(BUCKET_SIZE, control->usual.credits + earned + spilled);
        control->usual.gained_since_relaxed += spilled;
        control->updated_ns = now_ns;
    }
}

/* While every allocation is sampled the price is fixed, so that a small program gets exact counts
 * on any machine. The upper limit is for a thread that was preempted during a sample. */
static double price_of_sample(const interval_control *control, int64_t sample_ns) {
    double credits = (double)(sample_ns + UNTIMED_NS) / CREDIT_NS;
    return control->interval == 0 ? 1 : min(max_price, max(min_price, credits));
}

void interval_count_sample(interval_control *control, bool is_extra, int64_t sample_ns,
                           int64_t now_ns) {
    double price = price_of_sample(control, sample_ns);
    credit_bucket *bucket = is_extra ? &control->extra : &control->usual;
    advance(control, now_ns);
    bucket->spent_since_relaxed += price;
    if (!follows_budget(control) || (bucket->credits -= price) >= 0) {
        return;
    }
    if (is_extra) {
        control->focus = max(1, control->focus / 2);
        bucket->credits = EXTRA_GRANT;
    } else {
        control->interval = min(largest_interval, max(SMALLEST_INTERVAL, 2 * control->interval));
        bucket->credits = max(SMALLEST_GRANT, affordable_rate(control) / GRANTS_PER_S);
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
    control->focus = min(control->focus, control->interval / interval);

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

/* The factor, 1 at most, by which an interval may fall now, given what its bucket has spent. */
static double allowed_fall(const interval_control *control, credit_bucket *bucket,
                           double share_of_budget, int64_t now_ns) {
    double elapsed = seconds(now_ns - control->relaxed_ns);
    if (elapsed <= 0) {
        return 1;
    }
    double affordable =
        target_use_of_budget *
        (bucket->gained_since_relaxed + share_of_budget * affordable_rate(control) * elapsed);
    double used_share = follows_budget(control) ? bucket->spent_since_relaxed / affordable : 0;
    double half_life = min(seconds(now_ns) / HALF_LIVES_PER_AGE, LONGEST_HALF_LIFE_S);
    bucket->spent_since_relaxed = bucket->gained_since_relaxed = 0;
    return min(1, max(used_share, 1 - exponential_cdf(M_LN2 * elapsed / half_life)));
}

void interval_sharpen(interval_control *control, bool table_has_room, int64_t now_ns) {
    advance(control, now_ns);
    double fall = allowed_fall(control, &control->extra, extra_share_of_budget, now_ns);
    if (table_has_room && follows_budget(control)) {
        control->focus = min(MAX_FOCUS, control->focus / fall);
        keep_above_least(control);
    }
}

void interval_relax(interval_control *control, bool table_has_room, int64_t now_ns) {
    advance(control, now_ns);
    double fall = allowed_fall(control, &control->usual, 1, now_ns);
    control->relaxed_ns = now_ns > control->relaxed_ns ? now_ns : control->relaxed_ns;
    if (table_has_room && fall < 1) {
        double lowered = control->interval * fall;
        control->interval = max(lowered < 1 ? 0 : lowered, control->fixed_interval);
        keep_above_least(control);
    }
}
