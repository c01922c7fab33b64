/* Debian's Redis, which is stripped and runs on jemalloc, against its own count of its memory. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/harness.h"

/* `reading_us` makes the run last some seconds on the driven clock. On the real one, pauses do. */
static void check_redis(int value_size, int reading_us, const char *site_name) {
    const char *used = output_of(
        "ln -s $(command -v redis-check-rdb) redis-server\n" /* one program, as in Debian */
        "%s DRIVEN_CLOCK_READING_US=%d $TENURE run --no-report -o recording --interval 32k "
        "--rotate 100ms --seed 1 --paths -- ./redis-server --port 0 --unixsocket socket --save '' "
        ">/dev/null & server=$!; trap 'jobs -pr | xargs -r kill -KILL' EXIT\n"
        "until redis-cli -s socket ping >/dev/null; do kill -0 $server || exit; sleep 0.1; done\n"
        "for round in {1..30}; do\n"
        "  redis-benchmark -s socket -t set -n 10000 -P 16 -r 1000000000 -d %d >/dev/null || exit\n"
        "  [[ -z $REAL_CLOCK ]] || sleep 0.1\n"
        "done\n"
        "redis-cli -s socket info | sed -n 's/^used_memory://p' && "
        "redis-cli -s socket shutdown && wait $server",
        DRIVEN, reading_us, value_size);
    json_t *process = only_process_in("recording");
    printf("values of %d bytes: %.0f live bytes, used_memory %s", value_size,
           number_of(process, "live_bytes"), used);
    assert_near(number_of(process, "live_bytes"), strtod(used, NULL), 0.15);
    assert_string_equal(string_of(site_in(process, site_name), "verdict"), "growing");
    assert_held(site_in(process, site_name), "global", "server");
    assert_lacks(string_of(item_of(process, "sites", 0), "site"), "alloc");
    assert_null(site_or_null(process, "zmalloc"));
}

static void small_values_agree_with_used_memory(void **state) {
    check_redis(3, 600, "createEmbeddedStringObject");
}

static void large_values_are_the_fastest_growing_site(void **state) {
    check_redis(1024, 200, "createStringObject");
    assert_string_equal(string_of(item_of(only_process_in("recording"), "sites", 0), "site"),
                        "createStringObject");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(small_values_agree_with_used_memory),
        TEST(large_values_are_the_fastest_growing_site),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
