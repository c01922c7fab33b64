/* The search through an embedder's own heap. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tenure_paths.h>
#include <unistd.h>

#include "tests/support/recording.h"

typedef struct cell {
    struct cell *first, *rest;
    const char *type;
    const void *buffer;
} cell;

static cell cells[100];
static size_t cell_count;
static cell *registry, *cursor;
static bool is_partial;
static enum { BEHAVE, CRASH, HANG, GIVE_UP, EXHAUST, SWELL } conduct;

#define MAKER(name)                                                                 \
    SITE cell *name(tenure_heap *heap, const char *type, cell *first, cell *rest) { \
        cell *made = &cells[cell_count++];                                          \
        *made = (cell){first, rest, type};                                          \
        tenure_alloc(heap, made, sizeof *made);                                     \
        return made;                                                                \
    }

MAKER(make_kept)
MAKER(make_pair)
MAKER(make_dropped)

static void list_roots(void *context, tenure_search *search) {
    if (conduct == CRASH) {
        *(volatile int *)context = 1;
    }
    while (conduct == HANG) {
        pause();
    }
    if (conduct == GIVE_UP) {
        tenure_search_give_up(search, "the cells are being sorted");
    }
    if (conduct == EXHAUST) {
        setrlimit(RLIMIT_AS, &(struct rlimit){0});
    }
    while (conduct == SWELL) {
        (void)mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    }
    tenure_search_root(search, "registry", registry);
    tenure_search_root(search, "cursor", cursor);
    if (is_partial) {
        tenure_search_is_partial(search);
    }
}

static void list_references(void *context, tenure_search *search, const void *object) {
    tenure_search_reference(search, "first", ((const cell *)object)->first);
    tenure_search_reference(search, "rest", ((const cell *)object)->rest);
    tenure_search_block(search, ((const cell *)object)->buffer);
}

static size_t measure(void *context, const void *object, const char **type) {
    *type = ((const cell *)object)->type;
    return sizeof(cell);
}

static tenure_heap *heap;

static void build_heap(tenure_options options, bool needs_safepoint) {
    options.interval = 1;
    start_recording(options);
    tenure_heap_close(heap);
    heap = tenure_heap_open("cells", NULL);
    tenure_tracer tracer = {sizeof tracer,   NULL,    list_roots,
                            list_references, measure, .needs_safepoint = needs_safepoint};
    assert_int_equal(tenure_heap_set_tracer(heap, &tracer), TENURE_OK);
    conduct = BEHAVE;
    cell_count = 0;
    cursor = NULL;
    is_partial = false;
    cell *list = make_pair(heap, "Pair", make_kept(heap, "Leaf", NULL, NULL), NULL);
    for (int i = 1; i < 50; i++) {
        list = make_pair(heap, "Pair", NULL, list);
    }
    registry = make_pair(heap, "Table", list, NULL);
    make_dropped(heap, "Leaf", list, NULL);
}

static json_t *search_now(void) {
    assert_int_equal(tenure_find_paths(), TENURE_OK);
    return process_now();
}

static void roots_fields_and_types_have_the_runtime_s_names(void **state) {
    build_heap((tenure_options){0}, true);
    json_t *process = search_now();
    assert_held(site_in(process, "make_kept"), "runtime", "registry");
    assert_string_equal(string_of(site_in(process, "make_dropped"), "reach"), "lost");
    assert_contains(output_of("$TENURE report recording | tr -s ' \\n' ' '"),
                    "held by registry → Table.first → 50 × Pair.first → Leaf");
}

/* Its address is no object's, so the tracer would crash if it were asked about it. */
SITE void make_buffer(cell *owner) {
    owner->buffer = object_number(7);
    tenure_alloc(heap, owner->buffer, 4000);
    NO_TAIL_CALL();
}

static void a_buffer_is_held_as_its_owner_is(void **state) {
    build_heap((tenure_options){0}, true);
    make_buffer(registry);
    assert_held(site_in(search_now(), "make_buffer"), "runtime", "registry");
}

static void what_a_partial_tracer_misses_is_not_lost(void **state) {
    build_heap((tenure_options){0}, true);
    is_partial = true;
    json_t *process = search_now();
    assert_held(site_in(process, "make_kept"), "runtime", "registry");
    assert_true(number_of(site_in(process, "make_dropped"), "lost_bytes") == 0);
    assert_true(number_of(site_in(process, "make_dropped"), "perhaps_lost_bytes") == sizeof(cell));
}

static void a_named_root_keeps_what_it_points_at_inside_a_list(void **state) {
    build_heap((tenure_options){0}, true);
    cursor = &cells[10];
    assert_held(site_in(search_now(), "make_kept"), "runtime", "cursor");
}

static void a_heap_that_is_closed_before_the_stop_is_searched_first(void **state) {
    build_heap((tenure_options){.paths = TENURE_PATHS_AT_EXIT}, true);
    assert_int_equal(tenure_rotate(), TENURE_OK);
    tenure_heap_close(heap);
    assert_int_equal(tenure_stop(), TENURE_OK);
    assert_contains(output_of("$TENURE report --all recording"), "held by registry");
}

static void a_heap_that_is_closed_unsearched_says_so(void **state) {
    build_heap((tenure_options){.paths = TENURE_PATHS_AT_EXIT, .rotates_only_on_poll = true}, true);
    assert_int_equal(tenure_rotate(), TENURE_OK);
    tenure_heap_close(heap);
    assert_int_equal(tenure_stop(), TENURE_OK);
    assert_contains(output_of("$TENURE report recording | tr -s '\\n ' ' '"),
                    "closed before a search");
}

static void a_search_that_fails_costs_that_one_answer(void **state) {
    const char *causes[] = {[CRASH] = "it crashed",
                            [HANG] = "deadline",
                            [GIVE_UP] = "being sorted",
                            [EXHAUST] = "too little free memory",
                            [SWELL] = "more than half as much memory"};
    for (size_t each = CRASH; each < COUNT(causes); each++) {
        build_heap((tenure_options){.search_seconds = each == HANG ? 0.05 : 0}, false);
        conduct = each;
        assert_string_equal(string_of(site_in(search_now(), "make_dropped"), "reach"), "unknown");
        assert_contains(output_of("$TENURE report recording"), causes[each]);
        assert_true(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
        tenure_stop();
        output_of("rm -r recording");
    }
}

static void the_latest_search_that_succeeded_counts(void **state) {
    build_heap((tenure_options){0}, false);
    search_now();
    registry = NULL;
    assert_string_equal(string_of(site_in(search_now(), "make_kept"), "reach"), "lost");
    conduct = CRASH;
    assert_string_equal(string_of(site_in(search_now(), "make_kept"), "reach"), "lost");
}

static void the_host_runs_on_during_a_search_and_a_second_one_must_wait(void **state) {
    build_heap((tenure_options){.search_seconds = 2}, false);
    conduct = HANG;
    assert_int_equal(tenure_find_paths(), TENURE_OK);
    assert_int_equal(tenure_find_paths(), TENURE_BUSY);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0);
}

static void *find_paths(void *unused) {
    tenure_find_paths();
    return unused;
}

static void the_clone_outlives_its_thread_but_not_its_host(void **state) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t host = fork();
    if (host == 0) {
        build_heap((tenure_options){.search_seconds = 3600}, false);
        conduct = HANG;
        pthread_t thread;
        pthread_create(&thread, NULL, find_paths, NULL);
        pthread_join(thread, NULL);
        if (geteuid() == 0 && setuid(65534) != 0) {
            _exit(1);
        }
        usleep(50000);
        raise(waitpid(-1, NULL, WNOHANG | __WALL) == 0 ? SIGKILL : SIGTERM);
    }
    int status = 0;
    assert_int_equal(waitpid(host, &status, 0), host);
    assert_int_equal(WTERMSIG(status), SIGKILL);
    alarm(60);
    assert_true(waitpid(-1, &status, __WALL) > 0 && WIFEXITED(status));
    alarm(0);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static void a_request_waits_for_the_runtime_s_safe_point(void **state) {
    build_heap((tenure_options){.background = TENURE_BACKGROUND_ALWAYS}, true);
    output_of("($TENURE dump %d --paths; touch done) > /dev/null 2>&1 &", getpid());
    while (access("done", F_OK) != 0) {
        tenure_poll();
        usleep(1000);
    }
    assert_held(site_in(only_process_in("recording"), "make_kept"), "runtime", "registry");
}

static void the_stop_searches_if_the_options_ask(void **state) {
    build_heap((tenure_options){.paths = TENURE_PATHS_AT_EXIT}, true);
    tenure_stop();
    assert_held(site_in(only_process_in("recording"), "make_kept"), "runtime", "registry");
}

static void misuse_gives_a_status(void **state) {
    tenure_tracer empty = TENURE_TRACER_INIT;
    assert_int_equal(tenure_find_paths(), TENURE_NOT_RECORDING);
    assert_int_equal(tenure_heap_set_tracer(NULL, &empty), TENURE_BAD_HEAP);
    build_heap((tenure_options){0}, false);
    assert_int_equal(tenure_heap_set_tracer(heap, &empty), TENURE_BAD_OPTION);
    assert_int_equal(tenure_heap_set_tracer(heap, NULL), TENURE_OK);
    search_now();
    assert_contains(output_of("$TENURE report recording"), "does not list references");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(roots_fields_and_types_have_the_runtime_s_names),
        RECORDING_TEST(a_buffer_is_held_as_its_owner_is),
        RECORDING_TEST(what_a_partial_tracer_misses_is_not_lost),
        RECORDING_TEST(a_named_root_keeps_what_it_points_at_inside_a_list),
        RECORDING_TEST(a_heap_that_is_closed_before_the_stop_is_searched_first),
        RECORDING_TEST(a_heap_that_is_closed_unsearched_says_so),
        RECORDING_TEST(a_search_that_fails_costs_that_one_answer),
        RECORDING_TEST(the_latest_search_that_succeeded_counts),
        RECORDING_TEST(the_host_runs_on_during_a_search_and_a_second_one_must_wait),
        RECORDING_TEST(the_clone_outlives_its_thread_but_not_its_host),
        RECORDING_TEST(a_request_waits_for_the_runtime_s_safe_point),
        RECORDING_TEST(the_stop_searches_if_the_options_ask),
        RECORDING_TEST(misuse_gives_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
