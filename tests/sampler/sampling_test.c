/* The real countdown, interval control and table, on a simulated clock, against known truths. */
#include <math.h>
#include <stdio.h>
#include <tenure.h>

#include "analysis/estimate.h"
#include "base/chance.h"
#include "platform/os.h"
#include "sampler/interval.h"
#include "sampler/sample_table.h"
#include "tests/support/harness.h"

typedef struct simulation {
    uint64_t filter[TENURE_FILTER_WORDS];
    sample_table table;
    interval_control control;
    byte_gap gap;
    uint64_t countdown;
    uintptr_t next_address;
    int64_t now_ns, sample_ns;
} simulation;

static simulation sim;

static void begin(size_t capacity, uint64_t interval, uint64_t seed) {
    if (sim.table.index.buckets) {
        os_unmap(sim.table.index.buckets, sim.table.mapped_size);
    }
    sim = (simulation){.gap.random = seed, .next_address = 0x10000, .sample_ns = 5000};
    assert_true(sample_table_init(&sim.table, capacity, sim.filter));
    interval_configure(&sim.control, interval, 0.5);
}

static tenure_heap heaps[] = {{.id = 0}, {.id = 1}};

static bool release(int heap, uintptr_t address) {
    return sample_table_kill(&sim.table, sample_table_find(&sim.table, &heaps[heap], address),
                             address);
}

/* The thread id carries the site. */
static uintptr_t offer(size_t size, uint32_t site) {
    uintptr_t address = sim.next_address += 48;
    if (sim.countdown > size) {
        sim.countdown -= size;
        return address;
    }
    sample_odds odds = gap_decide(&sim.gap, sim.countdown, size, sim.control.interval);
    sim.countdown =
        gap_draw(&sim.gap, sim.control.interval, address % 7 ? BUSY_COUNTDOWN : SLOW_COUNTDOWN);
    if (odds.probability > 0) {
        interval_count_sample(&sim.control, false, sim.sample_ns, sim.now_ns);
        sample_details details = {.size = size, .odds = odds, .thread_id = site};
        assert_true(sample_table_insert(&sim.table, heaps, address, &details) != NO_SLOT);
        if (sim.table.count == sim.table.capacity) {
            interval_note_thinning(&sim.control, thin_samples(&sim.table), sim.now_ns);
        }
    }
    return address;
}

static estimate estimate_of(uint32_t site) {
    estimate total = {0};
    for (size_t block = 0; block < sim.table.used_blocks; block++) {
        sample_copy copies[SAMPLES_PER_BLOCK];
        for (size_t i = sample_table_copy_block(&sim.table, block, copies); i-- > 0;) {
            const sample_details *details = &copies[i].copy.details;
            if (details->thread_id == site) {
                estimate_add_sample(&total, (double)details->size, details->odds.probability);
            }
        }
    }
    return total;
}

static void weights_are_unbiased_at_every_size(void **state) {
    enum { INTERVAL = 1 << 20 }; /* above the longest countdown, which must not show */
    const size_t sizes[] = {2048, 65536, BUSY_COUNTDOWN, INTERVAL, 3 * (size_t)INTERVAL};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        double p = -expm1(-(double)sizes[i] / INTERVAL);
        double objects = round(40000 / p);
        begin(50000, INTERVAL, i);
        for (int n = 0; n < objects; n++) {
            offer(sizes[i], 0);
        }
        /* Correct code misses five deviations on one seed in a million: do not change the seed. */
        assert_near(estimate_of(0).objects, objects, 5 * sqrt((1 - p) / p / objects));
    }
}

static void a_cycle_of_the_program_does_not_alias_with_the_interval(void **state) {
    begin(50000, 4096, 3);
    for (int n = 0; n < 20000; n++) {
        offer(1024, 0);
        offer(3072, 1);
    }
    assert_near(estimate_of(0).objects, 20000, 0.07);
    assert_near(estimate_of(1).objects, 20000, 0.04);
}

static void the_first_two_thousand_allocations_are_all_sampled(void **state) {
    begin(20000, 0, 4);
    for (size_t size = 0; size < 2000; size++) {
        offer(size, 0);
    }
    estimate total = estimate_of(0);
    byte_range range = estimate_range(&total, 0);
    assert_true(total.objects == 2000 && range.low == 1999000 && range.high == 1999000);
}

/* Sites whose shares of the bytes differ a thousandfold, so that some have hardly a sample. */
static void check_coverage(const char *name, size_t capacity, uint64_t interval, bool has_lulls) {
    enum { TRIALS = 2000, SITES = 4, ALLOCATIONS = 30000 };
    int covered[SITES] = {0};
    double error_sum = 0;
    double error_squares = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        double truth[SITES] = {0};
        uint64_t random = trial;
        begin(capacity, interval, ~trial);
        for (int n = 1; n <= ALLOCATIONS; n++) {
            uint32_t site = (n % 10 == 0) + (n % 100 == 0) + (n % 1000 == 0);
            size_t size = 16 + (random_next(&random) % 8192 >> n % 7);
            uintptr_t address = offer(size, site);
            if (random_next(&random) % 3 == 0) {
                release(0, address);
            } else {
                truth[site] += (double)size;
            }
            sim.now_ns += has_lulls && n / 5000 % 2 ? 2 * NS_PER_MS : 1000;
            if (has_lulls && n % 500 == 0) {
                interval_relax(&sim.control, true, sim.now_ns);
            }
        }
        double thinned = sim.control.history.thinnings[0].interval;
        double mean = fmax(sim.control.history.integral / ((double)sim.now_ns / 1e9), thinned);
        assert_true((thinned > 0) == (capacity < 20000));
        for (uint32_t site = 0; site < SITES; site++) {
            estimate total = estimate_of(site);
            byte_range range = estimate_range(&total, mean);
            covered[site] += range.low <= truth[site] && truth[site] <= range.high;
            double error = site == 0 ? estimate_bytes(&total) / truth[site] - 1 : 0;
            error_sum += error;
            error_squares += error * error;
        }
    }
    int all = covered[0] + covered[1] + covered[2] + covered[3];
    printf("%s: %d, %d, %d and %d of %d covered\n", name, covered[0], covered[1], covered[2],
           covered[3], TRIALS);
    assert_between(all, 0.93 * SITES * TRIALS, 0.99 * SITES * TRIALS);
    for (int site = 0; site < SITES; site++) {
        assert_between(covered[site], 0.93 * TRIALS, TRIALS);
    }
    assert_between(error_sum, -5 * sqrt(error_squares), 5 * sqrt(error_squares));
}

static void intervals_cover_the_truth_at_a_fixed_interval(void **state) {
    check_coverage("fixed", 20000, 32768, false);
}

static void intervals_cover_the_truth_after_thinning(void **state) {
    check_coverage("thinned", 256, 16384, false);
}

static void intervals_cover_the_truth_as_the_interval_rises(void **state) {
    check_coverage("rising", 20000, 0, false);
}

static void intervals_cover_the_truth_as_the_interval_rises_and_falls(void **state) {
    check_coverage("moving", 20000, 0, true);
}

/* Returns the samples taken a second. */
static double run_for(int seconds, size_t bytes_per_ms) {
    uint64_t before = sim.table.last_serial;
    for (int ms = 1; ms <= seconds * 1000; ms++) {
        sim.now_ns += NS_PER_MS;
        for (int i = 0; i < 10; i++) {
            release(0, offer(bytes_per_ms / 10, 0));
        }
        if (ms % 1000 == 0) {
            interval_relax(&sim.control, true, sim.now_ns);
        }
    }
    return (double)(sim.table.last_serial - before) / seconds;
}

static void the_interval_follows_the_budget_up_and_slowly_down(void **state) {
    begin(20000, 0, 5);
    run_for(10, 1000000);
    assert_between(run_for(50, 1000000), 350, 720);
    double busy_interval = sim.control.interval;
    run_for(15, 10000);
    assert_between(sim.control.interval, busy_interval / 2, busy_interval * 0.7);
    run_for(500, 10000);
    assert_between(run_for(50, 10000), 350, 720);
}

static void cheaper_samples_are_taken_more_often(void **state) {
    const struct {
        int64_t sample_ns;
        double affordable; /* with 5 ms a second, at 2 us more than each is timed at */
    } cases[] = {{0, 1429}, {1500, 1429}, {3000, 1000}, {18000, 250}, {NS_PER_S, 179}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin(20000, 0, 5);
        sim.sample_ns = cases[i].sample_ns;
        run_for(10, 1000000);
        assert_between(run_for(100, 1000000) / cases[i].affordable, 0.6, 1.02);
    }
}

static void a_small_program_is_exact_however_slow_its_samples(void **state) {
    begin(20000, 0, 5);
    sim.sample_ns = NS_PER_S;
    for (int i = 0; i < 2000; i++) {
        offer(8, 0);
    }
    assert_int_equal(sim.table.live_bytes, 2000 * 8);
    assert_true(sim.control.interval == 0);
}

static void time_spent_waiting_for_a_core_earns_no_budget(void **state) {
    begin(20000, 0, 5);
    const struct {
        int64_t run_delay_s;
        double share;
    } rotations[] = {{1, 1}, {4, 0.25}, {4, 1}, {8, 0.125}, {0, 1}};
    for (size_t i = 0; i < COUNT(rotations); i++) {
        int64_t now_ns = 4 * NS_PER_S * (int64_t)(i + 1);
        interval_note_run_delay(&sim.control, rotations[i].run_delay_s * NS_PER_S, now_ns);
        interval_relax(&sim.control, true, now_ns);
        assert_near(sim.control.core_share, rotations[i].share, 1e-9);
    }
}

static void thinning_keeps_about_three_quarters(void **state) {
    begin(4096, 1, 6);
    while (sim.control.history.thinning_count == 0) {
        offer(16 + sim.next_address % 5000, 0);
    }
    assert_between((double)sim.table.count, 0.72 * 4096, 0.75 * 4096);
    estimate total = estimate_of(0);
    assert_near((double)sim.table.live_bytes, estimate_bytes(&total), 1e-3);
}

static bool passes_filter(uintptr_t address) {
    return sim.filter[TENURE_FILTER_WORD(address)] >> TENURE_FILTER_BIT(address) & 1;
}

/* Many keys share a bit of the filter, and so a home in the index, which then overflows. */
static uintptr_t crowded_address(uint64_t key) {
    return (key / 2 % 8 + 1) * 16 + (key / 16 << 24);
}

static void the_table_agrees_with_a_plain_array(void **state) {
    enum { KEYS = 1024 };
    bool present[KEYS] = {0};
    uint64_t random = 7;
    begin(KEYS, 1, 7);
    for (int turn = 0; turn < 100000; turn++) {
        uint64_t key = random_next(&random) % KEYS;
        uint64_t other = (random_next(&random) % KEYS & ~UINT64_C(1)) | (key & 1);
        uint16_t heap = key & 1;
        uintptr_t address = crowded_address(key);
        size_t slot = sample_table_find(&sim.table, &heaps[heap], address);
        assert_true((slot != NO_SLOT) == present[key]);
        assert_true(passes_filter(address) || !present[key]);
        if (turn % 3 == 0) {
            sample_details details = {.size = 10, .odds.probability = 1};
            present[key] =
                sample_table_insert(&sim.table, &heaps[heap], address, &details) != NO_SLOT;
        } else if (turn % 3 == 1) {
            assert_true(release(heap, address) == present[key]);
            present[key] = false;
        } else if (present[key] && !present[other]) {
            sample_table_move(&sim.table, slot, address, crowded_address(other));
            present[key] = false;
            present[other] = true;
        }
    }
    sample_table_reap_dead(&sim.table);
    size_t count = 0;
    for (size_t key = 0; key < KEYS; key++) {
        count += present[key];
    }
    assert_int_equal(sim.table.count, count);
    assert_int_equal(sim.table.live_bytes, 10 * count);
    sample_table_clear(&sim.table);
    for (size_t key = 0; key < KEYS; key++) {
        assert_false(passes_filter(crowded_address(key)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_unbiased_at_every_size),
        cmocka_unit_test(a_cycle_of_the_program_does_not_alias_with_the_interval),
        cmocka_unit_test(the_first_two_thousand_allocations_are_all_sampled),
        cmocka_unit_test(intervals_cover_the_truth_at_a_fixed_interval),
        cmocka_unit_test(intervals_cover_the_truth_after_thinning),
        cmocka_unit_test(intervals_cover_the_truth_as_the_interval_rises),
        cmocka_unit_test(intervals_cover_the_truth_as_the_interval_rises_and_falls),
        cmocka_unit_test(the_interval_follows_the_budget_up_and_slowly_down),
        cmocka_unit_test(cheaper_samples_are_taken_more_often),
        cmocka_unit_test(a_small_program_is_exact_however_slow_its_samples),
        cmocka_unit_test(time_spent_waiting_for_a_core_earns_no_budget),
        cmocka_unit_test(thinning_keeps_about_three_quarters),
        cmocka_unit_test(the_table_agrees_with_a_plain_array),
    };
#ifdef __SANITIZE_ADDRESS__
    /* A minute of trials, in code that the other tests take ASan through. */
    cmocka_set_skip_filter("intervals_cover_the_truth_as_*");
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
