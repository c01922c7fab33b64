/* A runtime's own frames, types, modules and fibers. */
#include <stdio.h>

#include "runtime/rotation.h"
#include "sampler/state.h"
#include "tests/support/recording.h"

static struct {
    char function[32];
    const char *file, *fiber;
    int native_at, depth, walks;
    bool allocates;
} vm;

static tenure_heap *heap;

static void walk(void *context, tenure_stack *stack) {
    vm.walks++;
    for (int level = 0; level <= vm.depth; level++) {
        if (level == vm.native_at) {
            tenure_stack_push_native(stack);
        }
        if (level < vm.depth) {
            tenure_stack_push(stack, level ? "caller" : vm.function, vm.file, 10 + level);
        }
    }
    if (vm.fiber) {
        tenure_stack_set_fiber(stack, 7, vm.fiber);
    }
    if (vm.allocates) {
        tenure_alloc(heap, object_number(999), 8);
    }
}

static void begin(bool walks_at_safepoint) {
    tenure_heap_close(heap);
    start_recording((tenure_options){0});
    heap = OPEN_HEAP("toy", .walk_stack = walk, .walks_at_safepoint = walks_at_safepoint);
    vm = (__typeof__(vm)){.file = "app/server.toy", .native_at = -1, .depth = 2};
}

/* The name is overwritten afterwards, so it must have been copied. */
SITE void interpret(const char *function, size_t number) {
    snprintf(vm.function, sizeof vm.function, "%s", function);
    tenure_alloc(heap, object_number(number), 100);
    vm.function[0] = '!';
}

static const char *function_at(json_t *site, size_t depth) {
    return string_of(item_of(site, "stack", depth), "function");
}

static void frames_and_types_reach_the_report(void **state) {
    begin(false);
    interpret("getline", 0); /* a wrapper's name in C, but not here */
    tenure_set_type(heap, object_number(0), "Line");
    json_t *process = process_now();
    json_t *site = site_in(process, "getline");
    assert_int_equal(size_of(process, "sites"), 1);
    assert_int_equal(size_of(site, "stack"), 2);
    assert_string_equal(string_of(site, "type"), "Line");
    assert_int_equal(number_of(site, "allocated_bytes"), 100);
    assert_string_equal(string_of(item_of(site, "stack", 1), "path"), "app/server.toy");
    assert_contains(output_of("$TENURE report recording"),
                    "getline  server.toy:10  [Line in toy]  ← caller\n");
    assert_lacks(output_of("$TENURE report recording"), "warning");
}

static void native_frames_go_where_the_runtime_puts_them(void **state) {
    begin(false);
    vm.native_at = 2;
    interpret("outside", 0);
    vm.native_at = 0;
    interpret("inside", 1);
    json_t *process = process_now();
    assert_string_equal(function_at(site_in(process, "outside"), 2), "interpret");
    json_t *joined = site_in(process, "interpret");
    assert_string_equal(function_at(joined, size_of(joined, "stack") - 2), "inside");
}

/* An interpreter whose script calls a native function, which calls the interpreter again. */
typedef struct evaluation {
    const char *function;
    const struct evaluation *outer;
} evaluation;

static const evaluation *innermost;

static void walk_evaluations(void *context, tenure_stack *stack) {
    for (const evaluation *each = innermost; each; each = each->outer) {
        tenure_stack_push(stack, each->function, "app.toy", 1);
        tenure_stack_run_by(stack, each);
    }
}

SITE void evaluate(const char *function, void (*native)(void)) {
    evaluation own = {function, innermost};
    innermost = &own;
    native();
    innermost = own.outer;
}

SITE void compare(void) {
    tenure_alloc(tenure_heap_open("pool", NULL), object_number(0), 100);
}

SITE void sort(void) {
    evaluate("by_name", compare);
    NO_TAIL_CALL();
}

static void another_heap_gets_the_runtime_s_frames_among_its_own(void **state) {
    tenure_heap *pool = start_recording((tenure_options){0});
    tenure_heap_close(heap);
    heap = OPEN_HEAP("toy", .walk_stack = walk_evaluations);
    tenure_heap_borrow_frames(pool, heap);
    evaluate("list_users", sort);
    tenure_heap_borrow_frames(pool, NULL);
    json_t *site = site_in(process_now(), "compare");
    const char *order[] = {"compare", "by_name", "evaluate", "sort", "list_users", "evaluate"};
    for (size_t i = 0; i < COUNT(order); i++) {
        assert_string_equal(function_at(site, i), order[i]);
    }
}

static void a_recycled_object_gives_up_its_stack(void **state) {
    begin(false);
    interpret("first_owner", 0);
    tenure_set_site(heap, object_number(0), "[recycled]");
    json_t *process = process_now();
    assert_int_equal(number_of(site_in(process, "[recycled]"), "live_bytes"), 100);
    assert_int_equal(number_of(process, "live_bytes"), 100);
}

static void a_walk_that_is_empty_too_deep_or_allocates_does_no_harm(void **state) {
    begin(false);
    vm.depth = 0;
    interpret("unseen", 0);
    vm.depth = 1000;
    vm.allocates = true;
    interpret("deep", 1);
    json_t *process = process_now();
    assert_int_equal(number_of(site_in(process, "interpret"), "live_bytes"), 100);
    assert_true(flag_of(site_in(process, "deep"), "stack_is_cut"));
    assert_int_equal(number_of(process, "dropped_samples"), 1);
    assert_false(tenure_stack_push(NULL, "f", NULL, 0));
}

static void frames_can_come_at_the_next_safe_point(void **state) {
    begin(true);
    for (size_t i = 0; i < 200; i++) {
        interpret("too_early", i);
        tenure_set_type(heap, object_number(i), "Pair");
    }
    tenure_free(heap, object_number(0));
    assert_int_equal(vm.walks, 0);
    snprintf(vm.function, sizeof vm.function, "at_safepoint");
    vm.native_at = 2;
    tenure_poll();
    tenure_poll();
    assert_int_equal(vm.walks, 1);
    json_t *site = site_in(process_now(), "at_safepoint");
    assert_int_equal(number_of(site, "live_objects"), 199);
    assert_string_equal(string_of(site, "type"), "Pair");
    assert_string_equal(function_at(site, 2), "interpret");
}

static void names_stay_while_samples_of_a_gone_module_or_fiber_live(void **state) {
    begin(false);
    vm.fiber = "request 1";
    interpret("old_code", 0);
    tenure_module_unloaded(heap, vm.file);
    tenure_fiber_exited(heap, 7);
    vm.fiber = "request 2";
    interpret("new_code", 1);
    tenure_rotate();
    json_t *process = process_now();
    for (int is_old = 0; is_old < 2; is_old++) {
        json_t *site = site_in(process, is_old ? "old_code" : "new_code");
        assert_true(flag_of(item_of(site, "stack", 0), "unloaded") == is_old);
        assert_true(flag_of(item_of(site, "threads", 0), "exited") == is_old);
        assert_string_equal(string_of(item_of(site, "threads", 0), "name"),
                            is_old ? "request 1" : "request 2");
    }
    assert_int_equal(rotation.checkpointer.view.modules.gone.count, 1);
    assert_int_equal(rotation.checkpointer.view.threads.gone.count, 1);

    tenure_free(heap, object_number(0));
    tenure_rotate();
    assert_int_equal(rotation.checkpointer.view.modules.gone.count, 0);
    assert_int_equal(rotation.checkpointer.view.threads.gone.count, 0);
    assert_int_equal(HASH_COUNT(sampler.names.names), 2);
}

static void code_that_is_made_without_end_does_not_fill_the_recorder(void **state) {
    begin(false);
    for (size_t i = 0; i < 1900; i++) {
        vm.file = text("eval %zu", i);
        interpret(vm.file, 0);
        tenure_free(heap, object_number(0));
    }
    tenure_rotate();
    assert_between(HASH_COUNT(sampler.modules.loaded), 1, MAX_IDLE_STACKS + 3);
    assert_between(HASH_COUNT(sampler.names.names), 1, MAX_IDLE_STACKS + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(frames_and_types_reach_the_report),
        RECORDING_TEST(native_frames_go_where_the_runtime_puts_them),
        RECORDING_TEST(another_heap_gets_the_runtime_s_frames_among_its_own),
        RECORDING_TEST(a_recycled_object_gives_up_its_stack),
        RECORDING_TEST(a_walk_that_is_empty_too_deep_or_allocates_does_no_harm),
        RECORDING_TEST(frames_can_come_at_the_next_safe_point),
        RECORDING_TEST(names_stay_while_samples_of_a_gone_module_or_fiber_live),
        RECORDING_TEST(code_that_is_made_without_end_does_not_fill_the_recorder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
