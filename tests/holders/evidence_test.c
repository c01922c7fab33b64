/* Which root is named when stale pointers offer others, and how many objects it is said to hold. */
#include <string.h>

#include "tests/support/harness.h"

static const char *const containers[] = {"list",  "queue",        "tree",
                                         "table", "static_table", "intrusive"};

static json_t *record_reused(int seed, int stale_per_thousand) {
    output_of("rm -rf recording; $TENURE run --no-report --paths --interval 4k --seed 1 -o "
              "recording $ROOT/tests/programs/reused %d %d",
              seed, stale_per_thousand);
    return only_process_in("--all recording");
}

static double share_of_right_root(json_t *process, const char *name) {
    json_t *site = site_in(process, name);
    json_t *root = json_object_get(site, "root");
    return strcmp(string_of(root, "name"), text("g_%s", name)) == 0
               ? number_of(root, "bytes") / number_of(site, "live_bytes")
               : 0;
}

static void in_reused_memory_95_percent_have_the_right_root(void **state) {
    const int stale_per_thousand[] = {1, 10, 100};
    enum { SEEDS = 4 };
    for (size_t rate = 0; rate < COUNT(stale_per_thousand); rate++) {
        double shares[COUNT(containers)] = {0};
        for (int seed = 1; seed <= SEEDS; seed++) {
            json_t *process = record_reused(seed, stale_per_thousand[rate]);
            for (size_t i = 0; i < COUNT(containers); i++) {
                shares[i] += share_of_right_root(process, containers[i]) / SEEDS;
            }
        }
        for (size_t i = 0; i < COUNT(containers); i++) {
            print_message("%d in 1,000: %s %.3f\n", stale_per_thousand[rate], containers[i],
                          shares[i]);
            assert_true(shares[i] >= 0.95);
        }
    }
}

static void a_count_is_of_the_whole_container_and_rare_pointers_make_no_second_root(void **state) {
    json_t *process = record_reused(5, 1);
    for (size_t i = 0; i < COUNT(containers); i++) {
        json_t *site = site_in(process, containers[i]);
        json_t *last = item_of(site, "chain", size_of(site, "chain") - 1);
        assert_near(number_of(last, "count"), 10000, 0.002);
        assert_true(json_is_null(json_object_get(site, "other_root")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(in_reused_memory_95_percent_have_the_right_root),
        TEST(a_count_is_of_the_whole_container_and_rare_pointers_make_no_second_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
