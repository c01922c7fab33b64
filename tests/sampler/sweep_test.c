/* Collected heaps: samples as weak references. */
#include <pthread.h>
#include <stdatomic.h>

#include "runtime/rotation.h"
#include "sampler/sampler.h"
#include "sampler/state.h"
#include "tests/support/recording.h"

enum { OBJECTS = 15000 };

static tenure_heap *heap;
static _Atomic int visits[2 * OBJECTS];

static size_t number_at(const void *object) {
    return ((uintptr_t)object - (uintptr_t)object_number(0)) / 32;
}

SITE void make_objects(tenure_heap *owner, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++) {
        tenure_alloc(owner, object_number(i), 10);
    }
}

static void *all_stay(void *context, void *object) {
    visits[number_at(object)]++;
    return object;
}

static void *odd_ones_die(void *context, void *object) {
    return number_at(object) % 2 ? NULL : all_stay(context, object);
}

/* Each takes the place of the next, which only works if the moves apply as one batch. */
static void *all_shift(void *context, void *object) {
    visits[number_at(object)]++;
    return (void *)object_number(number_at(object) + 1);
}

static int total_visits(void) {
    int total = 0;
    for (size_t i = 0; i < COUNT(visits); i++) {
        total += atomic_exchange(&visits[i], 0);
    }
    return total;
}

static void begin(tenure_heap_options how) {
    tenure_heap_close(heap);
    start_recording((tenure_options){.interval = 1});
    how.struct_size = sizeof how;
    how.collected = true;
    heap = tenure_heap_open("vm", &how);
    total_visits();
}

static double live_bytes(void) {
    return number_of(process_now(), "live_bytes");
}

static void only_survivors_make_a_jump_that_is_worth_a_chunk(void **state) {
    begin((tenure_heap_options){0});
    for (size_t i = 0; i < 100; i++) {
        tenure_alloc(heap, object_number(i), 1000000);
    }
    assert_int_equal(sampler_reportable_bytes(), 0);
    tenure_sweep(heap, odd_ones_die, NULL);
    tenure_alloc(heap, object_number(100), 1000000);
    assert_int_equal(sampler_reportable_bytes(), 50 * 1000000);
}

static void a_sample_is_reported_once_it_has_survived_a_collection(void **state) {
    begin((tenure_heap_options){0});
    make_objects(heap, 0, 100);
    assert_int_equal(live_bytes(), 0);
    assert_contains(output_of("$TENURE report recording"), "1.0 kB not through one yet");
    assert_int_equal(tenure_sweep(heap, odd_ones_die, NULL), TENURE_OK);
    make_objects(heap, 100, 7);
    assert_int_equal(live_bytes(), 500);
    tenure_sweep(heap, all_stay, NULL);
    json_t *site = item_of(process_now(), "sites", 0);
    assert_int_equal(number_of(site, "live_bytes"), 570);
    assert_near(number_of(site, "mean_collections_survived"), (2 * 50 + 7) / 57.0, 1e-9);
}

static void an_option_reports_all(void **state) {
    begin((tenure_heap_options){.reports_all = true});
    make_objects(heap, 0, 100);
    assert_int_equal(live_bytes(), 1000);
}

static void what_is_born_during_a_collection_has_not_survived_it(void **state) {
    begin((tenure_heap_options){0});
    make_objects(heap, 0, 3);
    tenure_collection_begins(heap);
    make_objects(heap, 3, 4);
    tenure_sweep(heap, all_stay, NULL);
    assert_int_equal(total_visits(), 7);
    assert_int_equal(live_bytes(), 30);
}

static void moves_apply_as_one_batch_and_frees_follow_them(void **state) {
    begin((tenure_heap_options){0});
    make_objects(heap, 0, 100);
    tenure_sweep(heap, all_shift, NULL);
    tenure_sweep(heap, all_shift, NULL);
    tenure_free(heap, object_number(101));
    tenure_free(heap, object_number(1));
    assert_int_equal(live_bytes(), 990);
    total_visits();
    tenure_sweep(heap, all_stay, NULL);
    for (size_t i = 0; i < 102; i++) {
        assert_int_equal(visits[i], i >= 2 && i < 101);
    }
}

static void a_minor_collection_visits_only_the_young(void **state) {
    begin((tenure_heap_options){.young_collections = 2});
    const int expected[] = {1000, 1100, 110, 11, 1, 0};
    for (size_t round = 0, born = 1000, next = 0; round < COUNT(expected); round++, born /= 10) {
        make_objects(heap, next, born);
        next += born;
        tenure_sweep_young(heap, all_stay, NULL);
        assert_int_equal(total_visits(), expected[round]);
    }
    tenure_sweep(heap, all_stay, NULL);
    assert_int_equal(total_visits(), 1111);
}

static void *work(void *visited) {
    *(size_t *)visited = tenure_sweep_work(heap, all_stay, NULL);
    return NULL;
}

static void parallel_workers_visit_each_sample_exactly_once(void **state) {
    begin((tenure_heap_options){0});
    make_objects(tenure_heap_open("pool", NULL), 0, 100); /* which is not theirs to visit */
    make_objects(heap, 0, OBJECTS);
    for (unsigned count = 1; count <= 10; count++) {
        pthread_t threads[10];
        size_t visited[10];
        size_t sum = 0;
        tenure_sweep_begin(heap, false, count);
        for (unsigned i = 0; i < count; i++) {
            pthread_create(&threads[i], NULL, work, &visited[i]);
        }
        for (unsigned i = 0; i < count; i++) {
            pthread_join(threads[i], NULL);
            sum += visited[i];
        }
        tenure_sweep_end(heap);
        assert_int_equal(sum, OBJECTS);
        for (size_t i = 0; i < OBJECTS; i++) {
            assert_int_equal(atomic_exchange(&visits[i], 0), 1);
        }
    }
}

static void a_sweep_and_a_free_need_none_of_the_locks(void **state) {
    begin((tenure_heap_options){0});
    make_objects(heap, 0, 100);
    assert_true(lock_try(&sampler.lock, LOCK_SAMPLER) && lock_try(&rotation.lock, LOCK_ROTATION));
    tenure_sweep(heap, odd_ones_die, NULL);
    tenure_sweep(heap, all_shift, NULL);
    tenure_free(heap, object_number(99));
    assert_int_equal(sampler.lock.state % 4, 1); /* still held, and never awaited */
    lock_release(&sampler.lock);
    lock_release(&rotation.lock);
    assert_int_equal(live_bytes(), 490);
}

static void collect_meanwhile(void *context, tenure_stack *stack) {
    if (*(bool *)context) {
        tenure_sweep(heap, all_stay, NULL); /* no sample moves, but other objects may */
    }
}

static void an_object_that_may_have_moved_during_its_hook_is_a_counted_drop(void **state) {
    static bool is_frozen;
    is_frozen = false;
    begin((tenure_heap_options){.walk_stack = collect_meanwhile, .context = &is_frozen});
    make_objects(heap, 0, 1);
    is_frozen = true;
    assert_false(tenure_alloc(heap, object_number(50), 10));
    tenure_sweep(heap, all_stay, NULL);
    assert_int_equal(visits[50], 0);
    assert_int_equal(number_of(process_now(), "dropped_samples"), 1);
}

static atomic_bool should_stop;

static void *churn_and_rotate(void *unused) {
    tenure_heap *pool = tenure_heap_open("pool", NULL);
    while (!should_stop) {
        make_objects(pool, 0, 1000);
        tenure_rotate();
        tenure_free_range(pool, object_number(0), 32 * 1000);
    }
    return unused;
}

static void sweeps_lose_nothing_beside_sampling_and_rotation(void **state) {
    begin((tenure_heap_options){0});
    pthread_t thread;
    pthread_create(&thread, NULL, churn_and_rotate, NULL);
    make_objects(heap, 0, 1000);
    for (size_t round = 1; round <= 500; round++) {
        tenure_sweep(heap, all_shift, NULL);
        tenure_free(heap, object_number(2 * round - 1));
    }
    should_stop = true;
    pthread_join(thread, NULL);
    assert_int_equal(live_bytes(), 5000);
}

static void *allocates(void *context, void *object) {
    make_objects(heap, OBJECTS + number_at(object), 1);
    return all_stay(context, object);
}

static void misuse_gets_a_status_or_is_harmless(void **state) {
    begin((tenure_heap_options){0});
    make_objects(heap, 0, 10);
    assert_int_equal(tenure_sweep(heap, allocates, NULL), TENURE_OK);
    assert_int_equal(total_visits(), 10);
    assert_int_equal(tenure_sweep(NULL, all_stay, NULL), TENURE_BAD_HEAP);
    assert_int_equal(tenure_sweep(tenure_heap_open("pool", NULL), all_stay, NULL), TENURE_BAD_HEAP);
    assert_null(OPEN_HEAP("vm", .collected = true, .young_collections = 16));

    assert_int_equal(tenure_heap_close(heap), TENURE_OK);
    assert_int_equal(tenure_heap_close(heap), TENURE_BAD_HEAP);
    assert_int_equal(tenure_sweep_begin(heap, false, 2), TENURE_BAD_HEAP);
    assert_int_equal(tenure_sweep_work(heap, all_stay, NULL), 0);
    tenure_set_type(heap, object_number(0), "Late");
    make_objects(heap, 0, 2);
    assert_int_equal(live_bytes(), 0);
    assert_int_equal(number_of(process_now(), "dropped_samples"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(only_survivors_make_a_jump_that_is_worth_a_chunk),
        RECORDING_TEST(a_sample_is_reported_once_it_has_survived_a_collection),
        RECORDING_TEST(an_option_reports_all),
        RECORDING_TEST(what_is_born_during_a_collection_has_not_survived_it),
        RECORDING_TEST(moves_apply_as_one_batch_and_frees_follow_them),
        RECORDING_TEST(a_minor_collection_visits_only_the_young),
        RECORDING_TEST(parallel_workers_visit_each_sample_exactly_once),
        RECORDING_TEST(a_sweep_and_a_free_need_none_of_the_locks),
        RECORDING_TEST(an_object_that_may_have_moved_during_its_hook_is_a_counted_drop),
        RECORDING_TEST(sweeps_lose_nothing_beside_sampling_and_rotation),
        RECORDING_TEST(misuse_gets_a_status_or_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
