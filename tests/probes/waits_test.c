/* Waits that a runtime reports for its own locks. */
#include <pthread.h>
#include <stdatomic.h>
#include <tenure_probes.h>

#include "tests/support/recording.h"

static const int the_lock;

SITE void wait_here(uint64_t wait_ns) {
    tenure_record_wait(&the_lock, "spinlock", wait_ns, NULL);
    NO_TAIL_CALL();
}

/* Under one of 2^depth different stacks. */
SITE void wait_by_route(unsigned route, int depth) {
    if (depth == 0) {
        wait_here(10);
    } else if (route & 1) {
        wait_by_route(route >> 1, depth - 1);
        __asm__ volatile("nop"); /* keeps the two calls apart */
    } else {
        wait_by_route(route >> 1, depth - 1);
    }
    NO_TAIL_CALL();
}

static void add_up(void *total, const tenure_wait *wait) {
    tenure_wait *sum = total;
    sum->waits += wait->waits;
    sum->wait_ns += wait->wait_ns;
    sum->lock = wait->lock;
    sum->depth = (uintptr_t)wait->frames[0] - (uintptr_t)wait_here;
}

static tenure_wait flushed(uint64_t *dropped) {
    tenure_wait sum = {0};
    assert_int_equal(tenure_locks_flush(add_up, &sum, dropped), TENURE_OK);
    return sum;
}

static void starts_and_stops_nest_and_need_no_recording(void **state) {
    uint64_t before_ns = tenure_waited_ns();
    wait_here(1);
    tenure_locks_start();
    tenure_locks_start();
    wait_here(20);
    tenure_locks_stop();
    assert_true(tenure_locks_are_watched());
    wait_here(300);
    tenure_locks_stop();
    wait_here(4000);
    assert_int_equal(tenure_locks_stop(), TENURE_NOT_RECORDING);
    assert_int_equal(tenure_waited_ns() - before_ns, 320);
    tenure_wait sum = flushed(NULL);
    assert_int_equal(sum.wait_ns, 320);
    assert_in_range(sum.depth, 1, 200); /* the offset of the call in its function */
    assert_int_equal(flushed(NULL).waits, 0);
}

static void add_up_and_wait(void *total, const tenure_wait *wait) {
    add_up(total, wait);
    wait_here(1000000000);
}

static void a_long_wait_reaches_the_callback_while_profiling_is_stopped(void **state) {
    tenure_wait sum = {0};
    assert_int_equal(tenure_on_long_wait(add_up_and_wait, &sum, 0), TENURE_OK);
    wait_here(999999);
    wait_here(1000000);
    tenure_on_long_wait(NULL, NULL, 0);
    wait_here(5000000);
    assert_int_equal(sum.waits, 1);
    assert_int_equal(sum.wait_ns, 1000000);
    assert_ptr_equal(sum.lock, &the_lock);
    assert_false(tenure_locks_are_watched());
    assert_int_equal(flushed(NULL).waits, 0);
}

static json_t *locks_now(void) {
    assert_int_equal(tenure_rotate(), TENURE_OK);
    return parse_json(output_of("$TENURE locks --json recording"));
}

static void chunks_hold_the_running_totals_and_the_long_waits(void **state) {
    start_recording((tenure_options){.list = "locks, long-wait=500us"});
    wait_here(2000000);
    tenure_rotate();
    wait_here(600000);
    wait_here(400000);
    json_t *locks = locks_now();
    assert_int_equal(size_of(locks, "long_waits"), 2);
    assert_string_equal(string_of(item_of(locks, "long_waits", 0), "lock"), text("%p", &the_lock));
    assert_string_equal(string_of(item_of(locks, "sites", 0), "lock_name"), "the_lock");
    assert_near(number_of(item_of(locks, "long_waits", 1), "wait_s"), 0.0006, 1e-9);

    json_t *last = parse_json(output_of("$TENURE locks --json $(ls recording/*/*.jfr | tail -1)"));
    json_t *site = item_of(last, "sites", 0);
    assert_string_equal(string_of(site, "site"), "wait_here");
    assert_string_equal(string_of(site, "kind"), "spinlock");
    assert_int_equal(number_of(site, "waits"), 3);
    assert_near(number_of(site, "wait_s"), 0.003, 1e-9);
    assert_near(number_of(site, "longest_s"), 0.002, 1e-9);
    assert_int_equal(size_of(only_process_in("recording"), "sites"), 0);
}

static void long_waits_that_do_not_fit_are_counted(void **state) {
    start_recording((tenure_options){.locks = true});
    for (int i = 0; i < 1100; i++) {
        wait_here(2000000);
    }
    assert_int_equal(number_of(locks_now(), "dropped_long_waits"), 76);
    assert_contains(output_of("$TENURE locks recording"), "1,100 waits for locks");
}

enum { THREADS = 16, WAITS_EACH = 4096 };

static atomic_int working;

static void *wait_everywhere(void *seed) {
    for (unsigned i = 0; i < WAITS_EACH; i++) {
        wait_by_route(i % 2 ? i * 31 + (uintptr_t)seed : 0, 13);
    }
    working--;
    return NULL;
}

static void under_sixteen_threads_recorded_and_dropped_waits_add_up(void **state) {
    start_recording((tenure_options){0});
    tenure_locks_start();
    working = THREADS;
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, wait_everywhere, (void *)i);
    }
    tenure_wait sum = {0};
    uint64_t dropped = 0;
    for (bool is_last = false; !is_last; sum.waits += dropped, sum.wait_ns += 10 * dropped) {
        is_last = working == 0;
        tenure_locks_flush(add_up, &sum, &dropped);
        tenure_rotate();
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    tenure_locks_stop();
    assert_int_equal(sum.waits, THREADS * WAITS_EACH);
    assert_int_equal(sum.wait_ns, 10 * THREADS * WAITS_EACH);

    json_t *locks = locks_now();
    double recorded = 0;
    for (size_t i = 0; i < size_of(locks, "sites"); i++) {
        recorded += number_of(item_of(locks, "sites", i), "waits");
    }
    assert_true(recorded > 0 && number_of(locks, "dropped") > 0);
    assert_int_equal(recorded + number_of(locks, "dropped"), THREADS * WAITS_EACH);
    assert_contains(output_of("$TENURE locks recording"), "did not fit in the table");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(starts_and_stops_nest_and_need_no_recording),
        RECORDING_TEST(a_long_wait_reaches_the_callback_while_profiling_is_stopped),
        RECORDING_TEST(chunks_hold_the_running_totals_and_the_long_waits),
        RECORDING_TEST(long_waits_that_do_not_fit_are_counted),
        RECORDING_TEST(under_sixteen_threads_recorded_and_dropped_waits_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
