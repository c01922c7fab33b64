/* top, diff and watch, and the filters of every view. */
#include <pthread.h>
#include <string.h>
#include <tenure_probes.h>
#include <unistd.h>

#include "tests/support/recording.h"

static tenure_heap *heap;
static size_t objects;

/* The language's frames are exact, whatever the compiler does. Innermost first, up to a NULL. */
static const char *const *frames;
static const char *fiber;

static void walk(void *unused, tenure_stack *stack) {
    for (size_t i = 0;
         frames[i] && tenure_stack_push(stack, frames[i], "app.x", (int)(objects % 2 + 1)); i++) {
    }
    if (fiber) {
        tenure_stack_set_fiber(stack, (uintptr_t)fiber, fiber);
    }
}

#define ALLOCATE(size, ...) (frames = (const char *[]){__VA_ARGS__, NULL}, allocate_next(size))

static const void *allocate_next(size_t size) {
    const void *object = object_number(objects++);
    tenure_alloc(heap, object, size);
    return object;
}

static void begin(uint64_t interval, uint64_t seed) {
    start_recording((tenure_options){.interval = interval, .seed = seed});
    heap = OPEN_HEAP("vm", .walk_stack = walk);
    fiber = NULL;
}

static int end(void **state) {
    tenure_heap_close(heap);
    return stop_and_leave(state);
}

static json_t *json_of(const char *command) {
    return parse_json(output_of("$TENURE %s --json", command));
}

static json_t *named(json_t *document, const char *array, const char *field, const char *name) {
    for (size_t i = 0; i < size_of(document, array); i++) {
        if (strcmp(string_of(item_of(document, array, i), field), name) == 0) {
            return item_of(document, array, i);
        }
    }
    fail_msg("%s has no %s", array, name);
    return NULL;
}

static double function_has(json_t *top, const char *name, const char *field) {
    return number_of(named(top, "functions", "function", name), field);
}

static void recursion_counts_once_and_equal_stacks_merge(void **state) {
    begin(1, 1);
    ALLOCATE(100, "leaf", "descend", "descend", "descend", "main");
    ALLOCATE(200, "leaf", "descend", "descend", "descend", "main");
    ALLOCATE(700, "descend", "main");
    tenure_rotate();
    json_t *top = json_of("top recording");
    assert_near(function_has(top, "descend", "inclusive_percent"), 100, 1e-9);
    assert_near(function_has(top, "descend", "exclusive_percent"), 70, 1e-9);
    assert_int_equal(function_has(top, "main", "exclusive"), 0);
    assert_string_equal(string_of(item_of(top, "functions", 0), "function"), "main");
    assert_string_equal(string_of(item_of(top, "functions", 0), "module"), "app.x");

    json_t *close_up = item_of(json_of("top recording --function descend"), "functions", 0);
    assert_int_equal(size_of(close_up, "stacks"), 2);
    assert_int_equal(size_of(close_up, "callers"), 1);
    assert_int_equal(number_of(named(close_up, "callers", "function", "main"), "amount"), 1000);
    assert_int_equal(number_of(named(close_up, "callees", "function", "leaf"), "amount"), 300);
    assert_contains(output_of("$TENURE top recording --function 'desc*'"),
                    "leaf ← descend ← descend");
    assert_int_equal(function_has(json_of("top recording --skip leaf"), "descend", "exclusive"),
                     1000);
}

static void a_stack_that_failed_to_unwind_counts_for_its_innermost_frame_alone(void **state) {
    begin(1, 1);
    const char *deep[300] = {"leaf"};
    for (size_t i = 1; i + 1 < COUNT(deep); i++) {
        deep[i] = "caller";
    }
    frames = deep;
    allocate_next(250);
    ALLOCATE(750, "leaf", "caller");
    tenure_rotate();
    json_t *top = json_of("top recording");
    assert_int_equal(function_has(top, "leaf", "inclusive"), 1000);
    assert_int_equal(function_has(top, "leaf", "unwind_errors"), 250);
    assert_int_equal(function_has(top, "caller", "inclusive"), 750);
    assert_contains(output_of("$TENURE top recording"), "ERRORS: 25.0%");
}

static void *work(void *os_id) {
    *(int *)os_id = gettid();
    pthread_setname_np(pthread_self(), "worker-1");
    tenure_free(heap, ALLOCATE(4000, "shared"));
    ALLOCATE(30, "shared");
    tenure_record_wait(os_id, "latch", 5000, NULL);
    return NULL;
}

static int run_worker(void) {
    int os_id = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, work, &os_id);
    pthread_join(thread, NULL);
    return os_id;
}

static double total_of(const char *arguments) {
    return number_of(json_of(text("top recording %s", arguments)), "total");
}

static void every_measure_splits_by_thread(void **state) {
    begin(1, 1);
    tenure_locks_start();
    ALLOCATE(1, "shared");
    tenure_record_wait(&heap, "latch", 1000, NULL);
    int first = run_worker();
    run_worker();
    tenure_locks_stop();
    tenure_rotate();
    assert_int_equal(total_of("--thread 'worker-*'"), 60);
    assert_int_equal(total_of(text("--thread %d", first)), 30);
    assert_int_equal(total_of("--by allocated"), 8061);
    assert_int_equal(total_of("--by allocated --thread worker-1"), 8060);
    assert_int_equal(total_of(text("--by ' Allocated' --thread %d", first)), 4030);
    assert_near(total_of("--by wait"), 11e-6, 1e-9);
    assert_near(total_of("--by wait --thread worker-1"), 10e-6, 1e-9);
    assert_int_equal(
        number_of(item_of(json_of("locks recording --thread worker-1"), "sites", 0), "waits"), 2);
    assert_int_equal(
        number_of(site_in(only_process_in("--thread worker-1 recording"), "shared"), "live_bytes"),
        60);
    json_t *worker = named(json_of("top recording --threads"), "threads", "name", "worker-1");
    assert_near(function_has(worker, "shared", "exclusive_percent"), 100, 1e-9);
}

static void threads_that_come_and_go_are_merged_by_name(void **state) {
    begin(1, 1);
    for (int i = 0; i < 100; i++) {
        run_worker();
    }
    tenure_rotate();
    assert_int_equal(total_of("--by allocated --thread worker-1"), 403000);
    assert_true(count_of(output_of("$TENURE print recording"), "tenure.ThreadTotal") < 40);
}

/* Three checkpoints, of which the second is the peak. Returns their times. */
static const double *record_three_moments(void) {
    static double times_s[3];
    begin(1, 1);
    tenure_set_type(heap, ALLOCATE(1000, "early"), "Table");
    tenure_rotate();
    usleep(50000);
    const void *burst = ALLOCATE(50000, "burst");
    tenure_rotate();
    usleep(50000);
    tenure_free(heap, burst);
    tenure_alloc(tenure_heap_open("pool", NULL), burst, 7);
    ALLOCATE(200, "late");
    tenure_rotate();
    for (size_t i = 0; i < 3; i++) {
        times_s[i] = number_of(item_of(json_of("usage recording"), "snapshots", i), "time_s");
    }
    return times_s;
}

static void filters_choose_a_time_a_heap_a_type_and_an_age(void **state) {
    const double *times_s = record_three_moments();
    double between_s = (times_s[0] + times_s[1]) / 2;
    assert_int_equal(total_of(""), 1207);
    assert_int_equal(total_of("--at peak"), 51000);
    assert_int_equal(total_of(text("--at %f", times_s[1] - 0.001)), 51000);
    assert_int_equal(total_of(text("--until '%.3f ms'", between_s * 1000)), 1000);
    assert_int_equal(total_of("--until -1us"), 51000);
    assert_int_equal(total_of(text("--by allocated --since %fs", between_s)), 50207);
    assert_int_equal(total_of("--since '2001-02-03 04:05' --until 2100-01-01T00:00:00Z"), 1207);
    assert_int_equal(total_of("--heap pool"), 7);
    assert_int_equal(total_of("--type Table"), 1000);
    assert_int_equal(total_of(text("--min-age %f", times_s[2] - between_s)), 1000);
    assert_int_equal(total_of(text("--pid %d", getpid())), 1207);
    assert_int_equal(number_of(only_process_in("--at peak recording"), "live_bytes"), 51000);
    assert_int_equal(size_of(only_process_in("--type Table recording"), "sites"), 1);
    assert_int_equal(size_of(json_of("print recording --at peak"), "chunks"), 1);
    assert_int_equal(size_of(json_of("usage recording --since peak"), "snapshots"), 2);
}

static void a_filter_that_matches_nothing_says_so(void **state) {
    record_three_moments();
    tenure_stop();
    const char *commands[] = {"report", "top", "diff recording", "watch"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        assert_refused(run("$TENURE %s recording --heap mmap", commands[i]), 3,
                       "matches --heap mmap; its heaps: ");
        assert_refused(run("$TENURE %s recording --thread nobody", commands[i]), 3,
                       "its threads: views_test");
        assert_refused(run("$TENURE %s recording --since 1h", commands[i]), 3,
                       "has checkpoints from");
        assert_refused(run("$TENURE %s recording --min-age 1d", commands[i]), 3,
                       "nothing in recording matches");
        assert_refused(run("$TENURE %s recording --at noon", commands[i]), 2, "--at is 'noon'");
    }
    assert_refused(run("$TENURE top recording --function absent"), 3, "no function matches");
    assert_refused(run("$TENURE top recording --by wait"), 3, "--locks");
    assert_refused(run("$TENURE diff recording"), 2, "two PATHs");
}

static void record_sites(const char *folder, uint64_t interval, uint64_t seed, int leaked) {
    begin(interval, seed);
    for (int site = 0; site < 40; site++) {
        const char *name = text("steady_%d", site);
        for (int i = 0; i < 50 * (1 + site * site / 8); i++) {
            ALLOCATE(200, name, "main");
        }
    }
    for (int i = 0; i < leaked; i++) {
        ALLOCATE(200, "leak", "main");
    }
    tenure_stop();
    tenure_heap_close(heap);
    output_of("mv recording %s", folder);
}

static void diff_marks_only_what_is_beyond_the_noise(void **state) {
    record_sites("first", 4096, 1, 1000);
    record_sites("second", 65536, 2, 30000);
    json_t *changes = json_of("diff first second");
    assert_string_equal(string_of(item_of(changes, "sites", 0), "site"), "leak");
    assert_true(flag_of(item_of(changes, "sites", 0), "significant"));
    assert_near(number_of(item_of(changes, "sites", 0), "change"), 5.8e6, 0.4);
    assert_false(flag_of(item_of(changes, "sites", 1), "significant"));
    assert_contains(output_of("$TENURE diff second first"), "1 of 41 sites");
    assert_contains(output_of("$TENURE diff first first"), "none of 41 sites");
}

static void diff_compares_two_moments(void **state) {
    record_three_moments();
    json_t *changes = json_of("diff recording --since peak");
    assert_true(number_of(item_of(changes, "sites", 0), "change") == -50000);
    assert_false(flag_of(named(changes, "sites", "site", "early"), "significant"));
}

static void all_views_agree(void **state) {
    record_sites("sampled", 4096, 1, 5000);
    json_t *process = only_process_in("sampled");
    json_t *top = json_of("top sampled");
    json_t *allocated = json_of("top sampled --by allocated");
    assert_near(number_of(top, "total"), number_of(process, "live_bytes"), 1e-6);
    assert_near(number_of(allocated, "total"), number_of(process, "allocated_bytes"), 1e-5);
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        json_t *site = item_of(process, "sites", i);
        assert_near(function_has(top, string_of(site, "site"), "exclusive"),
                    number_of(site, "live_bytes"), 1e-3);
        assert_near(function_has(allocated, string_of(site, "site"), "exclusive"),
                    number_of(site, "allocated_bytes"), 1e-3);
    }
    assert_near(number_of(named(json_of("diff sampled sampled"), "sites", "site", "leak"), "after"),
                number_of(site_in(process, "leak"), "live_bytes"), 1e-5);
}

static void hostile_names_stay_text(void **state) {
    const char *name = "a\"b;c\033[2J\nd\xff";
    begin(1, 1);
    fiber = name;
    tenure_locks_start();
    tenure_record_wait(&heap, name, 5000000, NULL);
    tenure_locks_stop();
    tenure_rotate();
    tenure_set_type(heap, ALLOCATE(100, name, name), name);
    tenure_stop();
    const char *commands[] = {
        "report",         "report --all", "top --threads", "top --function '*'",
        "diff --since 0", "locks",        "watch"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        const char *printed = output_of("$TENURE %s recording", commands[i]);
        assert_contains(printed, "a\"b;c\\x1b[2J\\x0ad\xef\xbf\xbd");
        assert_null(strpbrk(printed, "\033\xff"));
        assert_non_null(json_of(text("%s recording", commands[i])));
    }
    assert_null(strpbrk(run("$TENURE top --type none recording").err, "\033\xff"));
}

#define VIEW_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch_folder, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        VIEW_TEST(recursion_counts_once_and_equal_stacks_merge),
        VIEW_TEST(a_stack_that_failed_to_unwind_counts_for_its_innermost_frame_alone),
        VIEW_TEST(every_measure_splits_by_thread),
        VIEW_TEST(threads_that_come_and_go_are_merged_by_name),
        VIEW_TEST(filters_choose_a_time_a_heap_a_type_and_an_age),
        VIEW_TEST(a_filter_that_matches_nothing_says_so),
        VIEW_TEST(diff_marks_only_what_is_beyond_the_noise),
        VIEW_TEST(diff_compares_two_moments),
        VIEW_TEST(all_views_agree),
        VIEW_TEST(hostile_names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
