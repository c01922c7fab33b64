/* One function's stacks, with callers that behave differently, in seeded runs. */
#include <stdio.h>

#include "analysis/grouping.h"
#include "base/chance.h"
#include "base/offline/memory.h"
#include "tests/support/harness.h"
#include "tests/support/simulated_run.h"

enum { TRIALS = 60, DEPTH = 12, MAX_STACKS = 501 };

typedef struct stack_plan {
    trend trend;
    const void *callers[DEPTH];
    bool leaks, is_blamed;
} stack_plan;

static simulated_run current;
static stack_plan stacks[MAX_STACKS];
static size_t stack_count;

static void add_stack(double leaked, double stock, double short_lived) {
    static const char functions[3];
    stack_plan *plan = &stacks[stack_count++];
    *plan = (stack_plan){.leaks = leaked > 0};
    for (int i = 1; i < DEPTH; i++) {
        plan->callers[i] = &functions[random_next(&current.random) % COUNT(functions)];
    }
    add_flow(&current, &plan->trend, (flow){0, 1, leaked, for_ever});
    add_flow(&current, &plan->trend, (flow){0, 0.01, stock, after_random_time, 0.3});
    add_flow(&current, &plan->trend, (flow){0.01, 1, stock * 3.3, after_random_time, 0.3});
    add_flow(&current, &plan->trend, (flow){0, 1, short_lived, after_random_time, 0.003});
}

/* Returns how many sites grow, and marks their stacks. */
static size_t group_stacks(void) {
    static branch branches[MAX_STACKS];
    for (size_t i = 0; i < stack_count; i++) {
        branches[i] = (branch){&stacks[i].trend, stacks[i].callers, DEPTH, &stacks[i]};
    }
    sort_branches(branches, stack_count);
    judge rules =
        judge_for(&current.line, 50 + count_candidates(branches, stack_count, &current.line));
    verdict verdicts[MAX_SITES_PER_FUNCTION];
    size_t sites = group_branches(branches, stack_count, &rules, verdicts);
    for (size_t i = 0; i < stack_count; i++) {
        assert_true(branches[i].site < sites);
        ((stack_plan *)branches[i].owner)->is_blamed =
            verdicts[branches[i].site].kind == VERDICT_GROWING;
    }
    size_t growing = 0;
    for (size_t i = 0; i < sites; i++) {
        growing += verdicts[i].kind == VERDICT_GROWING;
    }
    return growing;
}

static void check(void (*build)(void), size_t growing_sites) {
    int right = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        current = simulate_run(seed, seed % FALLING);
        stack_count = 0;
        build();
        bool is_right = group_stacks() == growing_sites;
        size_t missed = 0;
        for (size_t i = 0; i < stack_count; i++) {
            is_right &= stacks[i].leaks || !stacks[i].is_blamed;
            missed += stacks[i].leaks && !stacks[i].is_blamed;
        }
        right += is_right && missed <= stack_count / 4;
    }
    printf("right in %d of %d\n", right, TRIALS);
    assert_between(right, TRIALS - 3, TRIALS);
}

static void leak_beside_stock(void) {
    add_stack(100, 0, 0);
    add_stack(0, 1500, 0);
}

static void two_leaks_beside_stock(void) {
    leak_beside_stock();
    add_stack(100, 0, 0);
}

static void spread(double leaked, double stock, double short_lived) {
    for (int i = 0; i < 500; i++) {
        add_stack(leaked / 500, stock / 500, short_lived / 500);
    }
}

static void spread_leak(void) {
    spread(100, 0, 0);
}

static void big_spread_leak(void) {
    spread(5000, 0, 0);
}

static void spread_leak_beside_stock(void) {
    spread_leak();
    add_stack(0, 1500, 0);
}

static void spread_leak_among_garbage(void) {
    spread(100, 0, 10000);
}

static void spread_stock(void) {
    spread(0, 3000, 0);
}

static void a_leaking_caller_is_split_from_a_big_healthy_one(void **state) {
    check(leak_beside_stock, 1);
}

static void two_leaking_callers_are_two_sites(void **state) {
    check(two_leaks_beside_stock, 2);
}

static void a_leak_over_many_stacks_is_one_site(void **state) {
    check(spread_leak, 1);
    check(big_spread_leak, 1);
    check(spread_leak_among_garbage, 1);
}

static void a_big_healthy_stack_among_them_is_not_blamed(void **state) {
    check(spread_leak_beside_stock, 1);
}

static void many_healthy_stacks_raise_no_alarm(void **state) {
    check(spread_stock, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leaking_caller_is_split_from_a_big_healthy_one),
        cmocka_unit_test(two_leaking_callers_are_two_sites),
        cmocka_unit_test(a_leak_over_many_stacks_is_one_site),
        cmocka_unit_test(a_big_healthy_stack_among_them_is_not_blamed),
        cmocka_unit_test(many_healthy_stacks_raise_no_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
