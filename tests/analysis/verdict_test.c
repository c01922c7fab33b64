/* Healthy and leaking shapes, in seeded programs that also have hundreds of level sites. The output
 * is the table in docs/statistics.md. */
#include <math.h>
#include <stdio.h>

#include "base/offline/memory.h"
#include "tests/support/harness.h"
#include "tests/support/simulated_run.h"

typedef void shape(simulated_run *run, trend *site, double amount);

#define FLOW(...) add_flow(run, site, (flow){__VA_ARGS__})
#define SHAPE(name) static void name(simulated_run *run, trend *site, double amount)

static void level_with(simulated_run *run, trend *site, double amount, double lifetime,
                       double size) {
    FLOW(0, 0.01, amount, after_random_time, lifetime, size);
    FLOW(0.01, 1, amount * 0.99 / lifetime, after_random_time, lifetime, size);
}

static void sawtooth_with(simulated_run *run, trend *site, double amount, double periods) {
    FLOW(0, 1, amount * periods, at_next_period, 1 / periods);
}

/* Healthy */

SHAPE(level) {
    level_with(run, site, amount, pow(10, uniform(run, -1.5, 0.5)), 0);
}

SHAPE(table) {
    FLOW(0, uniform(run, 0.01, 0.3), amount, for_ever);
}

SHAPE(fifo_cache) {
    double full_at = uniform(run, 0.05, 0.4);
    FLOW(0, 1, amount / full_at, after_fixed_time, full_at);
}

SHAPE(saturating_cache) {
    double constant = uniform(run, 0.02, 0.12);
    for (int step = 0; step < 50; step++) {
        double from = step / 50.0;
        double to = from + 0.02;
        FLOW(from, to, amount * (exp(-from / constant) - exp(-to / constant)), for_ever);
    }
}

SHAPE(sawtooth) {
    sawtooth_with(run, site, amount, 2 * pow(20, uniform(run, 0, 1)));
}

SHAPE(wave) {
    double periods = uniform(run, 2, 8);
    double phase = uniform(run, 0, 2 * M_PI);
    for (int step = 0; step < 100; step++) {
        double from = step / 100.0;
        double load = 1 + 0.8 * sin(2 * M_PI * periods * from + phase);
        FLOW(from, from + 0.01, amount * load / 3, after_random_time, 0.03);
    }
}

SHAPE(warm_up_buffer) {
    for (int doubling = 0; doubling < 8; doubling++) {
        double born = 0.001 * (1 << doubling);
        add_object(run, site, amount * born * 8, born, doubling < 7 ? 2 * born : NEVER);
    }
}

SHAPE(reloaded_block) {
    int reloads = (int)uniform(run, 3, 20);
    for (int i = 0; i < reloads; i++) {
        add_object(run, site, amount * uniform(run, 0.7, 1.3), 1.0 * i / reloads,
                   (i + 1.0) / reloads);
    }
}

SHAPE(late_step) {
    double at = uniform(run, 0.45, 0.9);
    FLOW(0, 0.05, amount, for_ever);
    FLOW(at, at + 0.01, amount, for_ever);
}

SHAPE(random_replacement_cache) {
    double full_at = uniform(run, 0.05, 0.3);
    double lifetime = uniform(run, 0.1, 1);
    for (int step = 0; step < 10; step++) {
        double from = full_at * step / 10;
        for (int i = 0; i < 4; i++) { /* nothing is evicted before the cache is full */
            double dies = full_at + exponential(run, lifetime);
            FLOW(from, from + full_at / 10, amount / 40, at_fixed_moment, dies);
        }
    }
    FLOW(full_at, 1, amount * (1 - full_at) / lifetime, after_random_time, lifetime);
}

static double at_collection(simulated_run *run, double born, double period) {
    return at_next_period(run, born + exponential(run, 0.05), period);
}

SHAPE(freed_at_collections) {
    double period = uniform(run, 0.03, 0.3);
    FLOW(0, 1, amount / period, at_collection, period);
}

SHAPE(mixed_sizes) {
    level_with(run, site, amount / 2, 0.3, 32);
    level_with(run, site, amount / 2, 0.3, run->interval / 8);
}

/* Each is sampled with certainty, so all of the noise is the program's own. */
SHAPE(large_buffers) {
    level_with(run, site, 10 * amount / 3, pow(10, uniform(run, -1.5, -0.3)), 10 * run->interval);
}

SHAPE(bursts) {
    for (int left = (int)uniform(run, 5, 13); left > 0; left--) {
        double at = uniform(run, 0, 1);
        FLOW(at, at + 0.01, amount, after_fixed_time, uniform(run, 0.02, 0.1));
    }
}

/* Leaking */

SHAPE(constant) {
    FLOW(0, 1, amount, for_ever);
}

SHAPE(tiny_objects) {
    FLOW(0, 1, amount, for_ever, 0, 16);
}

SHAPE(from_half) {
    FLOW(0.5, 1, amount, for_ever);
}

SHAPE(from_70) {
    FLOW(0.7, 1, amount, for_ever);
}

SHAPE(in_a_busy_site) {
    constant(run, site, amount);
    FLOW(0, 1, 99 * amount, after_random_time, 0.003);
}

SHAPE(on_a_table) {
    constant(run, site, amount);
    FLOW(0, 0.05, 10 * amount, for_ever);
}

SHAPE(under_a_fast_sawtooth) {
    constant(run, site, amount);
    sawtooth_with(run, site, 3 * amount, uniform(run, 6, 40));
}

SHAPE(under_a_slower_sawtooth) {
    constant(run, site, amount);
    sawtooth_with(run, site, 3 * amount, uniform(run, 3, 6));
}

SHAPE(under_a_slow_sawtooth) {
    constant(run, site, amount);
    sawtooth_with(run, site, 3 * amount, uniform(run, 2, 3));
}

SHAPE(in_regular_bursts) {
    int count = (int)uniform(run, 5, 13);
    for (int i = 0; i < count; i++) {
        double at = (i + uniform(run, 0.2, 0.8)) / count;
        FLOW(at, at + 0.005, amount / count, for_ever);
    }
}

SHAPE(in_random_bursts) {
    int count = (int)uniform(run, 5, 13);
    for (int i = 0; i < count; i++) {
        double at = uniform(run, 0, 0.99);
        FLOW(at, at + 0.005, amount / count, for_ever);
    }
}

static double when_consumed(simulated_run *run, double born, double lag) {
    return born / (1 - lag);
}

SHAPE(lagging_queue) {
    double lag = uniform(run, 0.1, 0.5);
    FLOW(0, 1, amount / lag, when_consumed, lag);
}

SHAPE(doubling_vector) {
    double last_at = uniform(run, 0.5, 0.94);
    double size = amount < 40 ? 4 : amount < 80 ? 16 : 64;
    for (int back = 0; back < 12; back++) {
        double born = last_at / (1 << back);
        add_object(run, site, size / (1 << back), born, back ? 2 * born : NEVER);
    }
}

#define NAMED(shape) #shape, shape

static const struct {
    const char *name;
    shape *make;
} healthy[] = {
    {NAMED(table)},
    {NAMED(fifo_cache)},
    {NAMED(saturating_cache)},
    {NAMED(sawtooth)},
    {NAMED(wave)},
    {NAMED(warm_up_buffer)},
    {NAMED(reloaded_block)},
    {NAMED(late_step)},
    {NAMED(random_replacement_cache)},
    {NAMED(freed_at_collections)},
    {NAMED(mixed_sizes)},
    {NAMED(large_buffers)},
    {NAMED(bursts)},
};

static const double leaked_samples[] = {30, 50, 100};

/* The percentages in docs/statistics.md, for each of those sizes: with an interval that holds or
 * rises, and with one that falls 2 to 16 times. */
static const struct {
    const char *name;
    shape *make;
    double found[2][3];
} leaking[] = {
    {NAMED(constant), {{100, 100, 100}, {43, 83, 100}}},
    {NAMED(tiny_objects), {{99, 100, 100}, {43, 88, 100}}},
    {NAMED(from_half), {{100, 100, 100}, {80, 99, 100}}},
    {NAMED(from_70), {{98, 99, 100}, {86, 100, 100}}},
    {NAMED(in_a_busy_site), {{98, 99, 100}, {37, 87, 100}}},
    {NAMED(on_a_table), {{95, 100, 100}, {36, 83, 100}}},
    {NAMED(under_a_fast_sawtooth), {{99, 100, 100}, {37, 83, 100}}},
    {NAMED(under_a_slower_sawtooth), {{86, 100, 100}, {17, 66, 99}}},
    {NAMED(under_a_slow_sawtooth), {{65, 99, 100}, {13, 47, 96}}},
    {NAMED(in_regular_bursts), {{99, 100, 100}, {48, 89, 100}}},
    {NAMED(in_random_bursts), {{90, 89, 89}, {45, 79, 91}}},
    {NAMED(lagging_queue), {{34, 65, 97}, {9, 43, 85}}},
    {NAMED(doubling_vector), {{51, 98, 100}, {43, 99, 100}}},
};

typedef struct program {
    simulated_run run;
    LIST(trend) sites;
} program;

/* 200 to 2,000 level sites, of which a few have most of the samples. */
static program begin_program(uint64_t seed, interval_course course) {
    program made = {.run = simulate_run(seed, course)};
    int count = (int)(200 * pow(10, uniform(&made.run, 0, 1)));
    double samples = uniform(&made.run, 1000, 4000);
    for (int rank = 1; rank <= count; rank++) {
        level(&made.run, &APPEND(made.sites), samples / (rank * log(count)));
    }
    return made;
}

static judge judge_of(const program *made) {
    size_t candidates = 0;
    for (size_t i = 0; i < made->sites.count; i++) {
        candidates += trend_is_candidate(&made->sites.items[i], &made->run.line);
    }
    return judge_for(&made->run.line, candidates);
}

static bool grows(const judge *rules, const trend *site) {
    return judge_trend(rules, site).kind == VERDICT_GROWING;
}

static void healthy_programs_raise_few_false_alarms(void **state) {
    enum { PROGRAMS = 400, COPIES = 3, PUBLISHED_ALARMS = 6 };
    int alarms[COUNT(healthy) + 1] = {0};
    int alarmed_programs = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        program made = begin_program(3000 + seed, seed % COURSES);
        size_t first_shaped = made.sites.count;
        for (size_t i = 0; i < COPIES * COUNT(healthy); i++) {
            healthy[i / COPIES].make(&made.run, &APPEND(made.sites),
                                     pow(10, uniform(&made.run, 1, 2.5)));
        }
        judge rules = judge_of(&made);
        bool any = false;
        for (size_t i = 0; i < made.sites.count; i++) {
            bool alarm = grows(&rules, &made.sites.items[i]);
            alarms[i < first_shaped ? COUNT(healthy) : (i - first_shaped) / COPIES] += alarm;
            any |= alarm;
        }
        alarmed_programs += any;
        free(made.sites.items);
    }
    for (size_t i = 0; i <= COUNT(healthy); i++) {
        printf("%-26s %d\n", i < COUNT(healthy) ? healthy[i].name : "level", alarms[i]);
    }
    printf("%d of %d programs had a false alarm\n", alarmed_programs, PROGRAMS);
    assert_between(alarmed_programs, 0, PUBLISHED_ALARMS + 1);
}

enum { LEAKY_PROGRAMS = 150, USUAL_CANDIDATES = 100 }; /* about as many as a program above has */

static void check_found(bool interval_falls) {
    int found[COUNT(leaking)][3] = {0};
    for (uint64_t seed = 0; seed < LEAKY_PROGRAMS; seed++) {
        simulated_run run = simulate_run(1000 + seed, interval_falls ? FALLING : seed % FALLING);
        judge rules = judge_for(&run.line, USUAL_CANDIDATES);
        double fall = run.course_factor;
        double samples_per_unit = interval_falls ? (fall - 1) / log(fall) : 1;
        for (size_t i = 0; i < 3 * COUNT(leaking); i++) {
            trend site = {0};
            bool is_block = leaking[i / 3].make == doubling_vector;
            leaking[i / 3].make(&run, &site,
                                leaked_samples[i % 3] / (is_block ? 1 : samples_per_unit));
            found[i / 3][i % 3] += grows(&rules, &site);
        }
    }
    bool all_hold = true;
    for (size_t row = 0; row < COUNT(leaking); row++) {
        printf("%-26s", leaking[row].name);
        for (size_t size = 0; size < COUNT(leaked_samples); size++) {
            double share = (double)found[row][size] / LEAKY_PROGRAMS;
            printf("%4.0f%%", 100 * share);
            /* The runs are seeded, but another libm may round a few of them the other way. */
            all_hold &= fabs(100 * share - leaking[row].found[interval_falls][size]) <= 2;
        }
        putchar('\n');
    }
    assert_true(all_hold);
}

static void leaks_are_found_at_the_published_rates(void **state) {
    check_found(false);
}

static void leaks_are_found_less_often_while_the_interval_falls(void **state) {
    check_found(true);
}

static void the_rate_and_the_smallest_visible_leak_hold(void **state) {
    enum { PROGRAMS = 400 };
    int covered = 0;
    int found = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        simulated_run run = simulate_run(2000 + seed, seed % COURSES);
        judge rules = judge_for(&run.line, USUAL_CANDIDATES);
        trend big = {0};
        trend smallest = {0};
        constant(&run, &big, 300);
        constant(&run, &smallest, smallest_visible_leak(&rules, 0) / run.interval);
        verdict result = judge_trend(&rules, &big);
        covered += fabs(result.rate - 300 * run.interval / run.duration_s) <= result.rate_margin;
        found += grows(&rules, &smallest);
    }
    printf("of %d: %d rates covered, %d smallest leaks found\n", PROGRAMS, covered, found);
    assert_between(covered, 0.92 * PROGRAMS, 0.99 * PROGRAMS);
    assert_between(found, 0.95 * PROGRAMS, PROGRAMS);
}

static void a_vector_is_found_though_chunks_catch_both_of_its_blocks(void **state) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        simulated_run run = simulate_run(seed, FLAT);
        judge rules = judge_for(&run.line, USUAL_CANDIDATES);
        trend vector = {0};
        double dies = NEVER;
        for (int pick = pick_nearest(&run.line, 0.8 * run.line.span_s), size = 256; pick >= 0;
             pick = (pick + 1) / 2 - 1, size /= 2) {
            double born = run.line.time_s[pick] / run.duration_s - 1e-9;
            add_object(&run, &vector, size, born, dies);
            dies = born + 2e-9;
        }
        assert_true(grows(&rules, &vector));
    }
}

static void little_evidence_is_unknown_and_not_steady(void **state) {
    simulated_run run = simulate_run(1, FLAT);
    judge rules = judge_for(&run.line, USUAL_CANDIDATES);
    trend big = {0};
    trend small = {0};
    trend stepped = {0};
    table(&run, &big, 100);
    table(&run, &small, 3);
    add_flow(&run, &stepped, (flow){0.8, 0.81, 100, for_ever});
    assert_int_equal(judge_trend(&rules, &big).kind, VERDICT_STEADY);
    assert_int_equal(judge_trend(&rules, &small).kind, VERDICT_UNKNOWN);
    assert_int_equal(judge_trend(&rules, &stepped).kind, VERDICT_UNKNOWN);
}

static void few_samples_that_only_rose_are_never_steady(void **state) {
    int unknown = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        simulated_run run = simulate_run(seed, FLAT);
        judge rules = judge_for(&run.line, USUAL_CANDIDATES);
        trend site = {0};
        constant(&run, &site, 14);
        verdict_kind kind = judge_trend(&rules, &site).kind;
        assert_int_not_equal(kind, VERDICT_STEADY);
        unknown += kind == VERDICT_UNKNOWN;
    }
    assert_between(unknown, 40, 100);
}

/* At every moment between two doublings, and whatever the factor. */
static void a_block_that_keeps_growing_stays_found(void **state) {
    for (int tenths = 15; tenths <= 20; tenths += 5) {
        double factor = tenths / 10.0;
        for (int moment = 1; moment < 50; moment++) {
            simulated_run run = simulate_run(moment, FLAT);
            judge rules = judge_for(&run.line, USUAL_CANDIDATES);
            trend vector = {0};
            for (int back = 0; back < 15; back++) {
                double born = run.line.span_s / run.duration_s * pow(factor, -moment / 50.0 - back);
                add_object(&run, &vector, 1000 * born, born, back ? factor * born : NEVER);
            }
            assert_true(grows(&rules, &vector));
        }
    }
}

static void a_pause_is_no_cure_but_a_full_cache_is(void **state) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        simulated_run run = simulate_run(seed, FLAT);
        judge rules = judge_for(&run.line, USUAL_CANDIDATES);
        trend paused = {0};
        trend cache = {0};
        add_flow(&run, &paused, (flow){0, 0.67, 2000, for_ever});
        add_flow(&run, &cache, (flow){0, 1, 3000, after_fixed_time, 0.6});
        verdict found = judge_trend(&rules, &paused);
        assert_int_equal(found.kind, VERDICT_GROWING);
        assert_near(found.rate, 2000 * run.interval / (0.67 * run.duration_s), 0.3);
        assert_true(found.paused_s > 0);
        assert_false(grows(&rules, &cache));
    }
}

static void the_span_ends_before_the_shutdown(void **state) {
    chunk_point chunks[100];
    for (int i = 0; i < 100; i++) {
        chunks[i] =
            (chunk_point){.time_s = i + 1, .live_bytes = i < 92 ? i : 100 - i, .cpu_s = NAN};
    }
    timeline line = timeline_of(&(run_history){chunks, 100, .ending = RUN_SHUT_DOWN});
    assert_true(line.span_s == 92 && line.count == MAX_PICKS && line.can_be_judged);
    assert_false(timeline_of(&(run_history){chunks, 7}).can_be_judged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_programs_raise_few_false_alarms),
        cmocka_unit_test(leaks_are_found_at_the_published_rates),
        cmocka_unit_test(leaks_are_found_less_often_while_the_interval_falls),
        cmocka_unit_test(the_rate_and_the_smallest_visible_leak_hold),
        cmocka_unit_test(a_vector_is_found_though_chunks_catch_both_of_its_blocks),
        cmocka_unit_test(little_evidence_is_unknown_and_not_steady),
        cmocka_unit_test(few_samples_that_only_rose_are_never_steady),
        cmocka_unit_test(a_block_that_keeps_growing_stays_found),
        cmocka_unit_test(a_pause_is_no_cure_but_a_full_cache_is),
        cmocka_unit_test(the_span_ends_before_the_shutdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
