/* What a report may say of a process whose earlier allocations it has not seen. */
#include "tests/attach/driving.h"

#define LEAK_RATE (608 * 1000.0)

static json_t *attached_to(const char *command) {
    output_of(DRIVING "rm -rf recording; start " DRIVEN "%s\n" ATTACH_DRIVEN
                      "\norder 8000; tenure detach $pid; finish",
              command);
    return only_process_in("recording");
}

static const char *verdict_of(json_t *process, const char *site) {
    return string_of(site_in(process, site), "verdict");
}

static const char *attached_text(json_t *process, const char *field) {
    return string_of(json_object_get(process, "attached"), field);
}

static const char *with_jemalloc(const char *command) {
    return text("bash -c 'LD_PRELOAD=$LD_PRELOAD:libjemalloc.so.2 exec %s'", command);
}

static void a_leak_is_named_with_its_holder(void **state) {
    const char *commands[] = {"service leak", "service_hardened leak", "service_without_pie leak",
                              with_jemalloc("service leak")};
    for (size_t i = 0; i < COUNT(commands); i++) {
        json_t *process = attached_to(commands[i]);
        assert_string_equal(verdict_of(process, "open_session"), "growing");
        assert_near(number_of(process, "growth_bytes_per_s"), LEAK_RATE, 0.25);
        assert_held(site_in(process, "open_session"), "global", "sessions");
    }
}

static void a_level_cache_that_turns_over_is_no_leak(void **state) {
    json_t *process = attached_to("service cache");
    assert_string_equal(verdict_of(process, "cache_entry"), "unknown");
    assert_string_equal(string_of(site_in(process, "cache_entry"), "replaces"), "[older memory]");
    assert_string_equal(attached_text(process, "heap_measure"), "allocator");
    assert_string_equal(attached_text(process, "heap_verdict"), "steady");
    assert_near(number_of(json_object_get(process, "attached"), "older_bytes"), 60e6, 0.05);
    assert_near(number_of(json_object_get(process, "resident"), "older_bytes"), 44e6, 0.1);
    const char *report = output_of("$TENURE report --fail-on growing recording");
    assert_contains(report, "the heap is level");
    assert_contains(report, "from before the attach");
}

static void a_leak_is_told_from_a_faster_cache_beside_it(void **state) {
    json_t *process = attached_to("service cache leak");
    assert_string_equal(verdict_of(process, "open_session"), "growing");
    assert_string_equal(verdict_of(process, "cache_entry"), "unknown");
    assert_near(number_of(process, "growth_bytes_per_s"), LEAK_RATE, 0.25);
}

static void a_filter_hides_no_site_from_the_balance(void **state) {
    attached_to("service cache leak");
    assert_string_equal(verdict_of(only_process_in("--min-age 1s recording"), "cache_entry"),
                        "unknown");
}

static void a_cache_that_swells_grows_only_as_the_heap_does(void **state) {
    json_t *process = attached_to("service cache swell");
    assert_string_equal(verdict_of(process, "cache_entry"), "growing");
    assert_near(number_of(process, "growth_bytes_per_s"), 500e3, 0.1);
}

/* Its frees go past the hooks. */
static void a_pointer_that_was_copied_before_makes_no_leak(void **state) {
    json_t *process = attached_to("service copied");
    assert_string_not_equal(verdict_of(process, "note_recent"), "growing");
    assert_between(number_of(process, "lost_bytes"), 0, 0);
}

/* jemalloc is asked only by a thread of tenure's, which a driven clock rules out. */
static void without_the_allocator_s_count_resident_memory_stands_in(void **state) {
    json_t *process = attached_to(with_jemalloc("service cache"));
    assert_string_equal(attached_text(process, "heap_measure"), "resident");
    assert_string_equal(verdict_of(process, "cache_entry"), "unknown");
    assert_string_equal(string_of(site_in(process, "cache_entry"), "beside_older"), "untold");
    assert_int_equal(run("$TENURE report --fail-on unchecked recording").status, 1);
}

static void an_allocator_is_asked_only_where_that_is_cheap_and_safe(void **state) {
    const char *format = DRIVING "rm -rf recording; start %s\n"
                                 "tenure attach $pid -o recording --for 1ms; tenure print "
                                 "recording | grep mallocBytes | tail -1";
    assert_contains(output_of(format, "service cache"), "= 60");
    assert_contains(output_of(format, with_jemalloc("service cache")), "= 61");
    assert_contains(output_of(format, "service holes"), "= 0");
}

static void lost_memory_is_found_and_the_older_is_said_to_be_unchecked(void **state) {
    json_t *process = attached_to("service lose");
    assert_string_equal(string_of(site_in(process, "drop_reply"), "reach"), "lost");
    assert_near(number_of(process, "lost_bytes"), 8000 * 600, 0.25);
    attached_to("service leak");
    outcome result = run("$TENURE report --fail-on lost,unchecked recording");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "had before the attach");
}

#define PYTHON "/usr/bin/python3 -u $ROOT/tests/attach/sessions.py"

static void python_s_objects_and_frames_are_seen(void **state) {
    json_t *site = item_of(attached_to(PYTHON " leak"), "sites", 0);
    assert_string_equal(string_of(site, "site"), "open_session");
    assert_string_equal(string_of(site, "heap"), "python");
    assert_string_equal(string_of(site, "verdict"), "growing");
    assert_string_equal(string_of(json_object_get(site, "root"), "name"), "__main__.SESSIONS");
}

static void python_s_level_cache_is_no_leak(void **state) {
    json_t *process = attached_to(PYTHON " cache");
    assert_string_equal(verdict_of(process, "cache_page"), "unknown");
    assert_string_equal(string_of(json_object_get(process, "resident"), "verdict"), "steady");
    assert_between(number_of(process, "growth_bytes_per_s"), 0, 0);
}

static void python_can_be_left_out_and_taken_in_again(void **state) {
    output_of(
        DRIVING
        "start " PYTHON " leak\n"
        "tenure attach $pid --no-report -o first; order 10; tenure detach $pid\n"
        "tenure attach $pid --no-report -o without --no-python; order 100; tenure detach $pid\n"
        "tenure attach $pid --no-report -o with; order 100; tenure detach $pid; finish");
    assert_null(site_or_null(only_process_in("without"), "open_session"));
    assert_non_null(site_or_null(only_process_in("with"), "open_session"));
}

static void a_recording_from_the_start_has_no_older_memory(void **state) {
    output_of("echo 10 | $TENURE run -o recording $ROOT/tests/attach/service leak");
    json_t *process = only_process_in("recording");
    assert_true(json_is_null(json_object_get(process, "attached")));
    assert_between(number_of(json_object_get(process, "resident"), "older_bytes"), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_leak_is_named_with_its_holder),
        TEST(a_level_cache_that_turns_over_is_no_leak),
        TEST(a_leak_is_told_from_a_faster_cache_beside_it),
        TEST(a_filter_hides_no_site_from_the_balance),
        TEST(a_cache_that_swells_grows_only_as_the_heap_does),
        TEST(a_pointer_that_was_copied_before_makes_no_leak),
        TEST(without_the_allocator_s_count_resident_memory_stands_in),
        TEST(an_allocator_is_asked_only_where_that_is_cheap_and_safe),
        TEST(lost_memory_is_found_and_the_older_is_said_to_be_unchecked),
        TEST(python_s_objects_and_frames_are_seen),
        TEST(python_s_level_cache_is_no_leak),
        TEST(python_can_be_left_out_and_taken_in_again),
        TEST(a_recording_from_the_start_has_no_older_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
