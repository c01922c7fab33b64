/* Clocks that jump, and a month that passes in seconds. SOAK_STEP_S sets the month's step. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <tenure_probes.h>
#include <time.h>
#include <unistd.h>

#include "runtime/rotation.h"
#include "sampler/state.h"
#include "tests/support/recording.h"

enum { DAY_S = 86400 };

static _Atomic long monotonic_ahead_s, wall_ahead_s;

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_MONOTONIC  ? monotonic_ahead_s
                   : clock == CLOCK_REALTIME ? wall_ahead_s
                                             : 0;
    return result;
}

static void the_wall_clock_may_jump_either_way(void **state) {
    tenure_alloc(start_recording((tenure_options){.interval = 1}), object_number(0), 100);
    const long jumps_s[] = {-365L * DAY_S, 3650L * DAY_S, 0};
    for (size_t i = 0; i < COUNT(jumps_s); i++) {
        wall_ahead_s = jumps_s[i];
        json_t *process = process_now();
        assert_int_equal(number_of(process, "chunks"), i + 1);
        assert_true(number_of(process, "duration_s") < DAY_S);
    }
}

static void a_pause_of_days_is_followed_by_one_chunk(void **state) {
    start_recording((tenure_options){.rotate_seconds = 60});
    monotonic_ahead_s += 10L * DAY_S;
    for (int i = 0; i < 100; i++) {
        tenure_poll();
    }
    assert_int_equal(number_of(only_process_in("recording"), "chunks"), 1);
}

static tenure_heap *heap;
static size_t objects;

SITE void leak(void) {
    tenure_alloc(heap, object_number(1000 + objects++), 1000);
    NO_TAIL_CALL();
}

SITE void cache(size_t slot) {
    tenure_free(heap, object_number(slot));
    tenure_alloc(heap, object_number(slot), 40000);
    NO_TAIL_CALL();
}

static json_t *poll_for(long seconds) {
    enum { STEP_S = 15 }; /* by which a chunk is always due */
    for (long passed_s = 0; passed_s < seconds; passed_s += STEP_S) {
        monotonic_ahead_s += STEP_S;
        tenure_poll();
    }
    return only_process_in("recording");
}

static void an_idle_process_writes_little_and_misses_nothing(void **state) {
    heap = start_recording((tenure_options){.interval = 1, .list = "rotate=auto"});
    cache(0);
    json_t *process = poll_for(3600);
    assert_between(number_of(process, "chunks"), 18, 30); /* of 240 that were due */
    assert_string_equal(string_of(site_in(process, "cache"), "verdict"), "steady");
    cache(1);
    assert_int_equal(number_of(site_in(poll_for(1), "cache"), "live_objects"), 2);
}

static void allocate_briefly(void) {
    tenure_alloc(heap, object_number(999), 1 << 20);
    tenure_record_wait(heap, "latch", 10, NULL);
    tenure_free(heap, object_number(999));
}

static void *visit_plugin(void *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(plugin, "call_first"))(allocate_briefly);
    dlclose(plugin);
    return NULL;
}

static double own_bytes(void) {
    return (double)(sampler.memory.mapped + rotation.checkpointer.memory.mapped);
}

static void a_month_stays_under_the_caps_and_its_trend_is_found(void **state) {
    enum { CAP = 2 << 20, LEAKS_A_DAY = 720 };
    long step_s = getenv("SOAK_STEP_S") ? strtol(getenv("SOAK_STEP_S"), NULL, 10) : 600;
    heap = start_recording(
        (tenure_options){.interval = 65536, .max_disk = CAP, .rotate_seconds = 5, .locks = true});
    const char *plugin = project_file("tests/programs/call_first.so");
    double after_ten_days = 0;
    for (long passed_s = 0, step = 0; passed_s < 30L * DAY_S; passed_s += step_s, step++) {
        pthread_t thread;
        pthread_create(&thread, NULL, visit_plugin, (void *)plugin);
        pthread_join(thread, NULL);
        cache(step % 100);
        while (objects < (size_t)passed_s * LEAKS_A_DAY / DAY_S) {
            leak();
        }
        monotonic_ahead_s += step_s;
        tenure_poll();
        after_ten_days = passed_s <= 10L * DAY_S ? own_bytes() : after_ten_days;
    }
    assert_near(own_bytes(), after_ten_days, 0.01);
    assert_between(strtod(output_of("cat recording/*/* | wc -c"), NULL), CAP / 2.0, CAP);
    json_t *process = only_process_in("recording");
    assert_near(number_of(process, "duration_s"), 30.0 * DAY_S, 0.01);
    assert_string_equal(string_of(site_in(process, "leak"), "verdict"), "growing");
    assert_near(number_of(site_in(process, "leak"), "growth_bytes_per_s"),
                LEAKS_A_DAY * 1000.0 / DAY_S, 0.3);
    assert_string_equal(string_of(site_in(process, "cache"), "verdict"), "steady");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(the_wall_clock_may_jump_either_way),
        RECORDING_TEST(a_pause_of_days_is_followed_by_one_chunk),
        RECORDING_TEST(an_idle_process_writes_little_and_misses_nothing),
        RECORDING_TEST(a_month_stays_under_the_caps_and_its_trend_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
