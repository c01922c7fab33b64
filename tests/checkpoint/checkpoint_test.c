/* What the recorder keeps between chunks, and what it sheds. */
#include <dlfcn.h>
#include <math.h>

#include "runtime/rotation.h"
#include "sampler/sampler.h"
#include "sampler/state.h"
#include "tests/support/recording.h"

static const char *newest_chunk(void) {
    return text("recording/*/$(ls recording/* | tail -1)");
}

static void a_stack_is_serialized_once_and_written_once_a_chunk(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    for (volatile size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < 400; i++) {
            allocate_by_route(heap, object_number(400 * round + i), 8, i, 2);
        }
        tenure_rotate();
        assert_int_equal(rotation.checkpointer.blobs.serialized, 4);
        const char *events = output_of("$TENURE print %s", newest_chunk());
        assert_int_equal(count_of(events, "tenure.StackTotal {"), 4);
        assert_int_equal(count_of(events, "jdk.OldObjectSample {"), 400 * (round + 1));
    }
    json_t *alone = site_in(only_process_in(newest_chunk()), "allocate_by_route");
    assert_int_equal(number_of(alone, "live_objects"), 1200);
}

static void only_the_heaviest_idle_stacks_stay(void **state) {
    tenure_heap *heap = start_recording((tenure_options){.interval = 1});
    for (unsigned route = 0; route < 4096; route++) {
        allocate_by_route(heap, object_number(0), route % 8 == 7 ? 10000 : 10, route, 12);
        tenure_free(heap, object_number(0));
    }
    tenure_rotate();
    assert_int_equal(HASH_COUNT(sampler.stacks.stacks), MAX_IDLE_STACKS);
    const char *events = output_of("$TENURE print recording");
    assert_int_equal(count_of(events, "allocatedBytes = 10000 bytes"), 512);
    assert_contains(events, text("allocatedBytes = %d bytes", 512 * 10000 + 3584 * 10));
}

static void *allocate_and_rename(void *number) {
    allocate_by_route(tenure_heap_open("pool", NULL), object_number((uintptr_t)number), 8, 0, 0);
    pthread_setname_np(pthread_self(), (uintptr_t)number == 7 ? "keeper" : "passer-by");
    return NULL;
}

static void an_exited_thread_keeps_its_name_while_it_has_samples(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    for (uintptr_t number = 0; number < 50; number++) {
        pthread_t thread;
        pthread_create(&thread, NULL, allocate_and_rename, (void *)number);
        pthread_join(thread, NULL);
        tenure_free(heap, object_number(number == 7 ? 0 : number));
    }
    tenure_rotate();
    tenure_rotate();
    assert_int_equal(rotation.checkpointer.view.threads.gone.count, 1);
    assert_null(sampler.threads.threads);
    json_t *thread =
        item_of(site_in(only_process_in(newest_chunk()), "allocate_by_route"), "threads", 0);
    assert_string_equal(string_of(thread, "name"), "keeper");
    assert_true(flag_of(thread, "exited"));

    tenure_free(heap, object_number(7));
    tenure_rotate();
    assert_int_equal(rotation.checkpointer.view.threads.gone.count, 0);
}

static size_t next_object;

static void allocate_next(void) {
    tenure_alloc(tenure_heap_open("pool", NULL), object_number(next_object++), 8);
}

static void *call_through_plugin(const char *name) {
    void *plugin = dlopen(project_file(text("tests/programs/%s.so", name)), RTLD_NOW);
    assert_non_null(plugin);
    ((void (*)(void (*)(void)))dlsym(plugin, name))(allocate_next);
    return plugin;
}

static void an_unloaded_module_keeps_its_names_while_it_has_samples(void **state) {
    tenure_heap *heap = start_recording((tenure_options){0});
    dlclose(call_through_plugin("call_first"));
    void *loaded = call_through_plugin("call_other"); /* most likely at the same address */
    tenure_rotate();
    tenure_rotate();
    assert_int_equal(rotation.checkpointer.view.modules.gone.count, 1);
    json_t *process = only_process_in(text("--skip allocate_next %s", newest_chunk()));
    json_t *frame = item_of(site_in(process, "call_first"), "stack", 1);
    assert_string_equal(string_of(frame, "module"), "call_first.so");
    assert_true(flag_of(frame, "unloaded"));
    assert_false(flag_of(item_of(site_in(process, "call_other"), "stack", 1), "unloaded"));

    tenure_free(heap, object_number(0));
    tenure_rotate();
    assert_int_equal(rotation.checkpointer.view.modules.gone.count, 0);
    assert_lacks(output_of("$TENURE print %s", newest_chunk()), "call_first");
    dlclose(loaded);
}

static void at_the_memory_cap_stacks_are_lost_but_bytes_are_not(void **state) {
    enum { CAP = 4 << 20, STACKS = 10000 };
    tenure_heap *heap = start_recording((tenure_options){.interval = 1, .max_memory = CAP});
    for (unsigned route = 0; route < STACKS; route++) {
        allocate_by_route(heap, object_number(route), 10, route, 30);
    }
    tenure_rotate();
    assert_between((double)(sizeof recorder + sizeof rotation + sizeof sampler +
                            sizeof tenure_filter + sampler.memory.mapped +
                            sampler.table.mapped_size + rotation.checkpointer.memory.mapped),
                   CAP * 0.7, CAP);
    json_t *process = only_process_in("recording");
    assert_int_equal(number_of(process, "live_bytes"), STACKS * 10);
    assert_int_equal(number_of(site_in(process, "[no stack]"), "live_objects") +
                         number_of(site_in(process, "allocate_by_route"), "live_objects"),
                     STACKS);
    assert_contains(output_of("$TENURE report recording"), "raise --max-memory");
}

static void the_interval_falls_while_chunks_cannot_be_written(void **state) {
    tenure_heap *heap = start_recording((tenure_options){.budget_percent = 0.001});
    for (size_t i = 0; sampler_interval(SAMPLE_OBJECT) < 4096; i++) {
        tenure_alloc(heap, object_number(0), 4096);
    }
    double risen = sampler_interval(SAMPLE_OBJECT);
    output_of("rm -r recording && touch recording");
    assert_int_equal(tenure_rotate(), TENURE_CANNOT_WRITE); /* ends the period that had samples */
    assert_int_equal(tenure_rotate(), TENURE_CANNOT_WRITE);
    assert_true(sampler_interval(SAMPLE_OBJECT) < risen);
}

static void chunks_are_due_at_a_twentieth_of_the_age_within_limits(void **state) {
    const double cases[][4] = {{0.5, 1, 0.5},         {5, 1, 0.1},           {5, 60, 3, 1e6},
                               {0.5, 86400, 10, 3e5}, {0.5, 86400, 30, 1e6}, {0.5, 86400, 30, 1e7}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        schedule plan;
        int64_t age_ns = (int64_t)(cases[i][1] * 1e9);
        schedule_start(&plan, 0, cases[i][0], i);
        schedule_note_chunk(&plan, age_ns, 0, (size_t)cases[i][3], 0);
        assert_near((double)(plan.due_ns - age_ns) / 1e9, cases[i][2], 0.3);
    }
}

static void costly_chunks_come_later_but_still_come(void **state) {
    const double cases[][2] = {{1e6, 0.5}, {3e6, 1.2}, {1e9, 2}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        schedule plan;
        schedule_start(&plan, 0, 0.5, i);
        for (int chunk = 1; chunk < 12; chunk++) { /* the first verdict waits for these */
            schedule_note_chunk(&plan, 0, 0, 0, cases[i][0]);
            assert_near((double)plan.due_ns / 1e9, 0.5, 0.3);
        }
        schedule_note_chunk(&plan, 0, 0, 0, cases[i][0]);
        assert_near((double)plan.due_ns / 1e9, cases[i][1], 0.3);
    }
}

static void samples_get_the_budget_that_chunks_leave_and_half_at_least(void **state) {
    const double cases[][2] = {{0, 1}, {5e6, 0.9}, {20e6, 0.6}, {1e9, 0.5}}; /* of 50 ms */
    for (size_t i = 0; i < COUNT(cases); i++) {
        interval_control control = {0};
        interval_configure(&control, 0, 0.5);
        interval_note_chunk(&control, cases[i][0], 10 * NS_PER_S);
        assert_near(control.budget_left, cases[i][1], 1e-9);
    }
}

static bool is_skipped(double rotate_seconds, process_activity last, process_activity now) {
    schedule plan;
    schedule_start(&plan, rotate_seconds, 0.5, 1);
    plan.at_last_chunk = last;
    bool skips = schedule_skip_if_idle(&plan, now);
    assert_int_equal(plan.due_ns > now.time_ns, skips);
    return skips;
}

static void only_an_idle_process_skips_chunks_and_not_for_long(void **state) {
    const int64_t s = NS_PER_S;
    const process_activity last = {3000 * s, 5000, 1 << 20, 7};
    assert_true(is_skipped(0, last, (process_activity){3290 * s, 5000, (1 << 20) + 4096, 9}));
    assert_false(is_skipped(0, last, (process_activity){3310 * s, 5000, 1 << 20, 7}));
    assert_false(is_skipped(0, last, (process_activity){3010 * s, 5001, 1 << 20, 7}));
    assert_false(is_skipped(0, last, (process_activity){3010 * s, 5000, 2 << 20, 7}));
    assert_false(is_skipped(0, last, (process_activity){3010 * s, 5000, 1 << 20, 7.2}));
    assert_false(is_skipped(0, last, (process_activity){3010 * s, 5000, 1 << 20, NAN}));
    assert_false(is_skipped(5, last, (process_activity){3010 * s, 5000, 1 << 20, 7}));

    const process_activity young = {.time_ns = 30 * s};
    assert_true(is_skipped(0, young, (process_activity){.time_ns = 39 * s}));
    assert_false(is_skipped(0, young, (process_activity){.time_ns = 41 * s}));
    assert_false(is_skipped(0, (process_activity){0}, (process_activity){.time_ns = s}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(a_stack_is_serialized_once_and_written_once_a_chunk),
        RECORDING_TEST(only_the_heaviest_idle_stacks_stay),
        RECORDING_TEST(an_exited_thread_keeps_its_name_while_it_has_samples),
        RECORDING_TEST(an_unloaded_module_keeps_its_names_while_it_has_samples),
        RECORDING_TEST(at_the_memory_cap_stacks_are_lost_but_bytes_are_not),
        RECORDING_TEST(the_interval_falls_while_chunks_cannot_be_written),
        cmocka_unit_test(chunks_are_due_at_a_twentieth_of_the_age_within_limits),
        TEST(samples_get_the_budget_that_chunks_leave_and_half_at_least),
        TEST(only_an_idle_process_skips_chunks_and_not_for_long),
        TEST(costly_chunks_come_later_but_still_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
