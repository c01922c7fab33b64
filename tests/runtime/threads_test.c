/* Many threads at once. This is the test that ThreadSanitizer runs. */
#include <pthread.h>
#include <stdatomic.h>
#include <tenure_host.h>
#include <unistd.h>

#include "tests/support/recording.h"

enum { THREADS = 4, OBJECTS = 2000, KEPT = 100 };

static tenure_heap *heap;
static atomic_bool should_stop;

/* Leaves KEPT objects of 10 bytes behind. */
static void *churn(void *number) {
    size_t first = (uintptr_t)number * 2 * OBJECTS;
    do {
        for (size_t i = 0; i < OBJECTS; i++) {
            allocate_by_route(heap, object_number(first + i), 1000, i, 6);
            tenure_move(heap, object_number(first + i), object_number(first + OBJECTS + i));
        }
        for (size_t i = 0; i < OBJECTS; i++) {
            tenure_free(heap, object_number(first + OBJECTS + i));
        }
    } while (!should_stop);
    for (size_t i = 0; i < KEPT; i++) {
        allocate_by_route(heap, object_number(first + i), 10, 0, 0);
    }
    return NULL;
}

static void churn_during(void (*work)(void)) {
    pthread_t threads[THREADS];
    should_stop = false;
    for (uintptr_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)i), 0);
    }
    work();
    should_stop = true;
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void rotate_often(void) {
    for (int i = 0; i < 20; i++) {
        assert_int_equal(tenure_rotate(), TENURE_OK);
    }
}

static void no_free_is_lost_while_others_sample_and_rotate(void **state) {
    heap = start_recording((tenure_options){
        .interval = 1, .rotate_seconds = 0.01, .background = TENURE_BACKGROUND_ALWAYS});
    churn_during(rotate_often);
    assert_int_equal(tenure_stop(), TENURE_OK);
    json_t *process = only_process_in("recording");
    assert_int_equal(number_of(process, "live_bytes"), THREADS * KEPT * 10);
    assert_int_equal(number_of(process, "dropped_samples"), 0);
    assert_string_equal(output_of("$TENURE print recording/*/$(ls recording/* | tail -1) | "
                                  "grep -c '^tenure.ExitedThread'"),
                        text("%d\n", THREADS));
}

static void restart_often(void) {
    for (int i = 0; i < 20; i++) {
        start_recording((tenure_options){.interval = 2000, .rotate_seconds = 0.001});
        usleep(2000);
        assert_int_equal(tenure_stop(), TENURE_OK);
    }
}

static void recording_starts_and_stops_under_running_threads(void **state) {
    heap = tenure_heap_open("pool", NULL);
    churn_during(restart_often);
    assert_int_equal(size_of(report_on("recording"), "processes"), 20);
    assert_string_equal(run("$TENURE print recording > /dev/null").err, "");
}

static void the_background_thread_writes_for_an_idle_host_and_answers_dump(void **state) {
    start_recording((tenure_options){.background = TENURE_BACKGROUND_ALWAYS});
    const char *chunk = output_of("$TENURE dump %d", getpid());
    assert_string_equal(chunk, output_of("realpath recording/*/*.jfr"));
    assert_contains(output_of("cat /proc/%d/task/*/comm", getpid()), "tenure\n");
    tenure_background_pause();
    assert_lacks(output_of("cat /proc/%d/task/*/comm", getpid()), "tenure\n");
    tenure_background_resume();
    assert_string_not_equal(output_of("$TENURE dump %d", getpid()), chunk);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(no_free_is_lost_while_others_sample_and_rotate),
        RECORDING_TEST(recording_starts_and_stops_under_running_threads),
        RECORDING_TEST(the_background_thread_writes_for_an_idle_host_and_answers_dump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
