/* The JDK's own tool reads our chunks, one by one and joined. */
#include <dlfcn.h>
#include <pthread.h>

#include "tests/support/recording.h"

static size_t next_object;

static void allocate_next(void) {
    allocate_by_route(tenure_heap_open("pool", NULL), object_number(next_object), 24, next_object,
                      4);
    next_object++;
}

static void *allocate_in_plugin(void *unused) {
    pthread_setname_np(pthread_self(), "visitor");
    void *plugin = dlopen(project_file("tests/programs/call_first.so"), RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(plugin, "call_first"))(allocate_next);
    dlclose(plugin);
    return unused;
}

static void walk(void *context, tenure_stack *stack) {
    tenure_stack_push(stack, "open_session", "lib/server.toy", 12);
    tenure_stack_set_fiber(stack, 1, "request");
}

static void jfr_reads_a_language_s_frames_and_types(void **state) {
    start_recording((tenure_options){0});
    tenure_heap *heap = OPEN_HEAP("toy", .walk_stack = walk);
    tenure_alloc(heap, object_number(0), 8);
    tenure_set_type(heap, object_number(0), "Session");
    tenure_stop();
    const char *printed = output_of("jfr print --events OldObjectSample recording/*/*");
    assert_contains(printed, "server.toy.open_session() line: 12");
    assert_contains(printed, "Session");
    assert_contains(printed, "eventThread = \"request\"");
}

/* Joined with the chunk before it, which has the same objects with no paths. */
static void jfr_shows_roots_and_chains(void **state) {
    output_of("$TENURE run -o recording --rotate 1ms --seed 1 --interval 1M "
              "$ROOT/tests/programs/shapes ten_million_links");
    const char *printed = output_of("cat $(ls recording/*/* | tail -2) > joined.jfr && jfr print "
                                    "--events OldObjectSample joined.jfr");
    assert_contains(printed, "description = \"g_kept\"");
    assert_contains(printed, "type = \"global\"");
    assert_contains(printed, "+0x0 : malloc");
    assert_contains(printed, "reach = \"held\"");
}

/* An empty chunk, one with an exited thread and an unloaded module, and a large one. */
static void record_three_chunks(void) {
    next_object = 0;
    start_recording((tenure_options){.interval = 1});
    tenure_rotate();
    pthread_t thread;
    pthread_create(&thread, NULL, allocate_in_plugin, NULL);
    pthread_join(thread, NULL);
    tenure_rotate();
    while (next_object < 3000) {
        allocate_next();
    }
    tenure_stop();
}

static void check_file(const char *path, size_t samples, size_t chunks) {
    const char *printed = output_of("jfr print --stack-depth 64 %s", path);
    assert_int_equal(count_of(printed, "jdk.OldObjectSample {"), samples);
    assert_int_equal(count_of(printed, "objectSize = 24 bytes"), samples);
    assert_int_equal(count_of(printed, "tenure.Snapshot {"), chunks);
    if (samples > 0) {
        assert_contains(printed, "call_first.so.call_first()");
        assert_contains(printed, "eventThread = \"visitor\"");
    }
    const char *summary = output_of("jfr summary %s | tr -s ' '", path);
    assert_contains(summary, text("Chunks: %zu\n", chunks));
    assert_contains(summary, text("jdk.OldObjectSample %zu ", samples));
}

static void jfr_reads_each_chunk(void **state) {
    record_three_chunks();
    const size_t samples[] = {0, 1, 3000};
    for (size_t i = 0; i < COUNT(samples); i++) {
        check_file(text("$(ls recording/*/* | sed -n %zup)", i + 1), samples[i], 1);
    }
}

static void jfr_reads_the_chunks_joined(void **state) {
    record_three_chunks();
    output_of("cat recording/*/*.jfr > joined.jfr && jfr assemble recording/* assembled.jfr && "
              "cmp joined.jfr assembled.jfr");
    check_file("joined.jfr", 3001, 3);
    json_t *printed = parse_json(output_of("jfr print --json --events tenure.Module joined.jfr"));
    assert_true(size_of(json_object_get(printed, "recording"), "events") >= 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(jfr_reads_a_language_s_frames_and_types),
        TEST(jfr_shows_roots_and_chains),
        RECORDING_TEST(jfr_reads_each_chunk),
        RECORDING_TEST(jfr_reads_the_chunks_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
