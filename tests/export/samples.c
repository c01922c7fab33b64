#include "tests/export/samples.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <tenure_probes.h>

static const int the_lock;
static size_t next_object;

static inline __attribute__((always_inline)) void inlined_site(tenure_heap *heap) {
    if (tenure_alloc(heap, object_number(next_object), 3000)) {
        tenure_set_type(heap, object_number(next_object), "Page");
    }
    next_object++;
}

SITE void wait_here(uint64_t wait_ns) {
    tenure_record_wait(&the_lock, "spinlock", wait_ns, NULL);
    NO_TAIL_CALL();
}

SITE void work(tenure_heap *heap) {
    for (unsigned i = 0; i < 200; i++) {
        inlined_site(heap);
        allocate_by_route(heap, object_number(next_object++), 700, i, 2);
        allocate_by_route(heap, object_number(next_object++), 500, 0, 300); /* too deep */
        allocate_by_route(heap, object_number(next_object), 900, 0, 0);
        tenure_free(heap, object_number(next_object));
    }
    wait_here(1234567);
    NO_TAIL_CALL();
}

static void *work_in_thread(void *heap) {
    pthread_setname_np(pthread_self(), "worker");
    work(heap);
    return NULL;
}

void record_variety(void) {
    tenure_heap *heap = start_recording((tenure_options){.interval = 2048, .locks = true});
    work(heap);
    tenure_rotate();
    pthread_t thread;
    pthread_create(&thread, NULL, work_in_thread, heap);
    pthread_join(thread, NULL);
    tenure_rotate();
    work(tenure_heap_open("second", NULL));
    tenure_stop();
}

static void walk_odd_names(void *unused, tenure_stack *stack) {
    tenure_stack_push(stack, ODD_NAME, ODD_NAME, 1);
    tenure_stack_push(stack, "script", "main.toy", 2);
    tenure_stack_set_fiber(stack, 1, ODD_NAME);
}

void record_odd_names(void) {
    start_recording((tenure_options){.interval = 1, .locks = true});
    tenure_heap *heap = OPEN_HEAP("toy", .walk_stack = walk_odd_names);
    tenure_alloc(heap, object_number(0), 4096);
    tenure_set_type(heap, object_number(0), ODD_NAME);
    tenure_record_wait(&the_lock, ODD_NAME, 1000, NULL);
    tenure_stop();
}

static void walk_named(void *name, tenure_stack *stack) {
    tenure_stack_push(stack, name, "main.toy", 1);
}

void record_sites(int count) {
    static char name[32];
    start_recording((tenure_options){.interval = 1, .locks = true});
    tenure_heap *heap = OPEN_HEAP("numbered", .walk_stack = walk_named, .context = name);
    for (int number = 1; number <= count; number++) {
        snprintf(name, sizeof name, "site_%d", number);
        tenure_alloc(heap, object_number(number), 1000 * number);
        tenure_record_wait(&the_lock, name, 1000, NULL);
    }
    tenure_stop();
}

const char *const selections[] = {"--by live",
                                  "--by allocated",
                                  "--by wait",
                                  "--thread worker",
                                  "--by allocated --heap second",
                                  "--by allocated --since -0s",
                                  "--type Page --at 0s",
                                  "--skip allocate_by_route",
                                  NULL};

json_t *top_functions(const char *options) {
    json_t *functions = json_object_get(
        parse_json(output_of("$TENURE top --json recording %s", options)), "functions");
    assert_true(json_array_size(functions) > 0);
    return functions;
}

double top_amount(json_t *function, const char *field, const char *options) {
    return number_of(function, field) * (strstr(options, "--by wait") ? 1e9 : 1);
}

double top_total(const char *options) {
    json_t *functions = top_functions(options);
    double total = 0;
    for (size_t i = 0; i < json_array_size(functions); i++) {
        total += top_amount(json_array_get(functions, i), "exclusive", options);
    }
    return total;
}
