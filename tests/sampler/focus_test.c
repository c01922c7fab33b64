/* The whole recorder and the report on a simulated clock. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/chance.h"
#include "tests/support/recording.h"

enum { STEPS_PER_S = 100, RUN_S = 20, CHURNED_SIZE = 32768, LEAKED_SIZE = 1000, DAY_S = 86400 };

static const double busy_bytes_per_s = 8e9;

static int64_t now_ns = 1000000000;
static tenure_heap *heap;
static size_t objects;

int clock_gettime(clockid_t clock, struct timespec *now) {
    int64_t ns = clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME ? now_ns : 0;
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}

/* The time that this process really waits for a core would make each run differ. */
int64_t never_delayed(void) __asm__("__wrap_process_own_run_delay_ns");
int64_t never_delayed(void) {
    return 0;
}

static void begin(uint64_t seed, double budget_percent) {
    tenure_stop();
    output_of("rm -rf recording");
    heap = start_recording(
        (tenure_options){.seed = seed, .budget_percent = budget_percent, .list = "rotate=auto"});
}

static void pass(double seconds) {
    now_ns += (int64_t)(seconds * 1e9);
    tenure_poll();
}

/* Whole objects for so many bytes a step, with the remainder carried over. */
static int due_at(int step, double bytes, size_t size) {
    return (int)(floor((step + 1) * bytes / (double)size) - floor(step * bytes / (double)size));
}

/* It leaks one object in `period`, or none for 0. */
SITE void churn(int count, size_t size, size_t period) {
    for (int i = 0; i < count; i++) {
        const void *object = object_number(objects++);
        if (tenure_alloc(heap, object, size) && (period == 0 || objects % period != 0)) {
            tenure_free(heap, object);
        }
    }
}

#define DEFINE_KEEPER(name)                                     \
    SITE void name(int count, size_t size) {                    \
        for (int i = 0; i < count; i++) {                       \
            tenure_alloc(heap, object_number(objects++), size); \
        }                                                       \
    }

DEFINE_KEEPER(leak)
DEFINE_KEEPER(load)

static json_t *run_beside_churn(uint64_t seed, double leaked_bytes, size_t period) {
    begin(seed, 0);
    for (int step = 0; step < RUN_S * STEPS_PER_S; step++) {
        churn(due_at(step, busy_bytes_per_s / STEPS_PER_S, CHURNED_SIZE), CHURNED_SIZE, period);
        leak(due_at(step, leaked_bytes / RUN_S / STEPS_PER_S, LEAKED_SIZE), LEAKED_SIZE);
        pass(1.0 / STEPS_PER_S);
    }
    return process_now();
}

static bool is_growing(json_t *process, const char *name) {
    return strcmp(string_of(site_in(process, name), "verdict"), "growing") == 0;
}

static void a_leak_of_the_stated_size_shows_beside_a_busy_site(void **state) {
    json_t *healthy = run_beside_churn(1, 0, 0);
    double quiet = number_of(healthy, "smallest_visible_leak_bytes");
    double busy = number_of(healthy, "smallest_visible_leak_at_busy_site_bytes");
    printf("stated: %.1f MB, and %.0f MB at a busy site\n", quiet / 1e6, busy / 1e6);
    assert_between(quiet, 5e6, 20e6);
    assert_between(busy, 10 * quiet, 20 * quiet);
    for (uint64_t seed = 2; seed < 5; seed++) {
        json_t *process = run_beside_churn(seed, quiet, 0);
        assert_true(is_growing(process, "leak"));
        assert_near(number_of(site_in(process, "leak"), "smallest_visible_leak_bytes"), quiet, 0.3);
        assert_true(is_growing(run_beside_churn(seed, 0, (size_t)(busy_bytes_per_s * RUN_S / busy)),
                               "churn"));
    }
}

static void a_busy_site_keeps_the_whole_budget(void **state) {
    json_t *process = run_beside_churn(1, 200e6, 1000);
    json_t *site = site_in(process, "churn");
    assert_near(number_of(site, "smallest_visible_leak_bytes"),
                number_of(process, "smallest_visible_leak_at_busy_site_bytes"), 0.1);
    /* No worse than even sampling on the whole budget, which stated 210 MB. */
    assert_between(number_of(site, "smallest_visible_leak_bytes"), 100e6, 210e6);
}

static void estimates_are_unbiased_and_their_intervals_cover_the_truth(void **state) {
    enum { TRIALS = 50, STEPS = 400, PERIOD = 4 };
    const char *const names[] = {"leak", "load", "churn"};
    const double truths[] = {STEPS * 50 * 100, STEPS * 100 * 4000, STEPS * 2000.0 / PERIOD * 500};
    double ratios[COUNT(names)] = {0};
    int covered = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        begin(seed, 0);
        for (int step = 0; step < STEPS; step++) {
            leak(50, 100);
            load(100, 4000);
            churn(2000, 500, PERIOD);
            pass(1.0 / STEPS_PER_S);
        }
        json_t *process = process_now();
        for (size_t i = 0; i < COUNT(names); i++) {
            json_t *site = site_in(process, names[i]);
            covered += number_of(site, "live_bytes_low") <= truths[i] &&
                       truths[i] <= number_of(site, "live_bytes_high");
            ratios[i] += number_of(site, "live_bytes") / truths[i] / TRIALS;
        }
    }
    printf("%d of %d covered; estimates over truths: %.3f %.3f %.3f\n", covered, 3 * TRIALS,
           ratios[0], ratios[1], ratios[2]);
    assert_between(covered, 0.9 * 3 * TRIALS, 3 * TRIALS);
    assert_near(ratios[0], 1, 0.05);
    assert_near(ratios[1], 1, 0.015);
    assert_near(ratios[2], 1, 0.02);
}

SITE void replace(size_t slot) {
    tenure_free(heap, object_number(slot));
    tenure_alloc(heap, object_number(slot), 4000);
    NO_TAIL_CALL();
}

/* The cache is sampled thinly while it turns over fast, and finely once its wear has faded. */
static void a_cache_that_calms_down_does_not_look_like_growth(void **state) {
    enum { STEPS = 300, STEP_S = 120, BUSY_STEPS = 130 };
    for (uint64_t seed = 3; seed <= 11; seed += 2) {
        const size_t slots = 300; /* about four samples while it is busy, which is the worst */
        size_t next = 0;
        begin(seed, 0.001); /* so that hours take few samples */
        objects += slots;
        for (int step = 0; step < STEPS; step++) {
            churn(3000, CHURNED_SIZE, 0);
            for (size_t i = 0; i < (step < BUSY_STEPS ? 10 * slots : slots / 150); i++) {
                replace(next++ % slots);
            }
            pass(STEP_S);
        }
        json_t *process = process_now();
        assert_false(site_or_null(process, "replace") && is_growing(process, "replace"));
    }
}

static void a_busy_start_does_not_blunt_the_day(void **state) {
    const int marks_s[] = {60, 600, 3600, 6 * 3600, DAY_S};
    double quiet[COUNT(marks_s)];
    int age_s = 0;
    begin(1, 0);
    for (; age_s < marks_s[0]; age_s++) {
        for (int step = 0; step < STEPS_PER_S; step++) {
            churn(due_at(step, busy_bytes_per_s / STEPS_PER_S, CHURNED_SIZE), CHURNED_SIZE, 0);
            load(10, CHURNED_SIZE);
            pass(1.0 / STEPS_PER_S);
        }
    }
    json_t *process = NULL;
    for (size_t i = 0; i < COUNT(marks_s); i++) {
        for (int step_s = 0; age_s < marks_s[i]; age_s += step_s) {
            step_s = marks_s[i] / 120;
            churn(6 * step_s, CHURNED_SIZE, 0);
            leak(step_s, 20);
            pass(step_s);
        }
        process = process_now();
        quiet[i] = number_of(process, "smallest_visible_leak_bytes");
        printf("after %d s: %.2f MB, and %.1f MB at a busy site\n", age_s, quiet[i] / 1e6,
               number_of(process, "smallest_visible_leak_at_busy_site_bytes") / 1e6);
    }
    assert_true(quiet[COUNT(marks_s) - 1] < quiet[0] / 20);
    assert_true(is_growing(process, "leak"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(a_leak_of_the_stated_size_shows_beside_a_busy_site),
        RECORDING_TEST(a_busy_site_keeps_the_whole_budget),
        RECORDING_TEST(estimates_are_unbiased_and_their_intervals_cover_the_truth),
        RECORDING_TEST(a_cache_that_calms_down_does_not_look_like_growth),
        RECORDING_TEST(a_busy_start_does_not_blunt_the_day),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
