/* Everything at once, for the sanitizers. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tenure_host.h>
#include <tenure_probes.h>
#include <unistd.h>

#include "tests/support/recording.h"

enum { RESTARTS = 12, OBJECTS = 500, MOVED = 100000 };

static atomic_bool is_over;
static atomic_int bad_children;
static tenure_heap *pool, *collected;
static const char *plugin_path;

static void churn_from(size_t first) {
    for (size_t i = first; i < first + OBJECTS; i++) {
        allocate_by_route(pool, object_number(i), 100, i, 4);
        tenure_set_type(pool, object_number(i), "Node");
        tenure_move(pool, object_number(i), object_number(i + MOVED));
    }
    for (size_t i = first; i < first + OBJECTS; i++) {
        tenure_free(pool, object_number(i + MOVED));
    }
}

static void churn(void) {
    churn_from(0);
}

static void *move_or_kill(void *unused, void *object) {
    return (uintptr_t)object % 96 == 0 ? NULL : (void *)((uintptr_t)object ^ 1UL << 40);
}

static void collect(void) {
    static size_t made;
    for (int i = 0; i < 50; i++) {
        tenure_alloc(collected, object_number(3 * (made++ % 2000) + i % 2), 100);
    }
    tenure_sweep(collected, move_or_kill, NULL);
}

static void rotate(void) {
    tenure_rotate();
}

static void fork_a_child(void) {
    pid_t child = fork();
    if (child == 0) {
        churn_from(2 * OBJECTS);
        tenure_rotate();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    bad_children += status != 0;
}

static void churn_and_wait(void) {
    churn_from(OBJECTS);
    tenure_record_wait(pool, "latch", 2000000, NULL);
}

static void *call_through_plugin(void *unused) {
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(plugin, "call_first"))(churn_and_wait);
    dlclose(plugin);
    return NULL;
}

static void come_and_go(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, call_through_plugin, NULL);
    pthread_join(thread, NULL);
}

static void use_probes(void) {
    enum { SIZE = 3 * 4096 };
    char *mapped = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *mapped = 1;
    tenure_record_mapping(mapped, SIZE, NULL);
    tenure_record_unmapping(mapped + 4096, 4096);
    tenure_locks_start();
    tenure_record_wait(mapped, "spinlock", 10, NULL);
    tenure_locks_flush(NULL, NULL, NULL);
    tenure_locks_stop();
    TENURE_SNAPSHOT(tenure_profiler_open("stress", NULL), "again", NULL);
    tenure_record_unmapping(mapped, SIZE);
    munmap(mapped, SIZE);
}

typedef struct worker {
    void (*job)(void);
    atomic_long rounds;
    pthread_t thread;
} worker;

static void *repeat(void *context) {
    for (worker *self = context; !is_over; self->rounds++) {
        self->job();
        usleep(200);
    }
    return NULL;
}

static void nothing_races_and_every_chunk_is_whole(void **state) {
    pool = tenure_heap_open("pool", NULL);
    collected = OPEN_HEAP("collected", .collected = true);
    plugin_path = project_file("tests/programs/call_first.so");
    worker workers[] = {{churn}, {collect}, {rotate}, {fork_a_child}, {come_and_go}, {use_probes}};
    start_recording((tenure_options){0}); /* loads libunwind while there is one thread */
    tenure_stop();
    for (size_t i = 0; i < COUNT(workers); i++) {
        pthread_create(&workers[i].thread, NULL, repeat, &workers[i]);
    }
    for (int restart = 0; restart < RESTARTS; restart++) {
        start_recording((tenure_options){
            .interval = 300, .rotate_seconds = 0.002, .locks = true, .max_disk = 4 << 20});
        for (size_t i = 0; i < COUNT(workers); i++) {
            for (long enough = workers[i].rounds + 2; workers[i].rounds < enough;) {
                usleep(500);
            }
        }
        assert_int_equal(tenure_stop(), TENURE_OK);
    }
    is_over = true;
    for (size_t i = 0; i < COUNT(workers); i++) {
        pthread_join(workers[i].thread, NULL);
    }
    assert_int_equal(bad_children, 0);
    assert_string_equal(run("$TENURE print recording > /dev/null").err, "");
    assert_true(size_of(report_on("recording"), "processes") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(nothing_races_and_every_chunk_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
