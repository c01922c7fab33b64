/* The two commands, as people use them. */
#include "tests/attach/driving.h"

static double live_at(const char *arguments, const char *site) {
    return number_of(site_in(only_process_in(arguments), site), "live_bytes");
}

static void ctrl_c_ends_with_the_report_and_its_holders(void **state) {
    outcome result =
        run(DRIVING "start service leak\n"
                    "$TENURE attach $pid --interval 1 2>said & tracer=$!\n"
                    "await grep 'until Ctrl-C' said; order 100; kill -INT $tracer; wait $tracer\n"
                    "finish; cat said >&2; mv tenure-service-$pid recording");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "was attached to for");
    assert_contains(result.err, "\nservice (pid ");
    assert_contains(result.err, "held by sessions");
    assert_between(live_at("recording", "open_session"), 60800, 60800);
}

static void it_reports_when_the_process_exits_first(void **state) {
    const char *said = output_of(
        DRIVING "start service lose\n"
                "$TENURE attach $pid --for 1h --interval 1 --fail-on lost 2>said 7>&- & tracer=$!\n"
                "await grep 'attached to' said; order 100; finish; wait $tracer || echo status $?; "
                "cat said");
    assert_contains(said, "status 1");
    assert_contains(said, ", and exited");
    assert_contains(said, "--fail-on matched: drop_reply");
}

static void the_other_commands_work_and_it_can_be_attached_again(void **state) {
    const char *out = output_of(
        DRIVING
        "start service leak\n"
        "tenure attach -p $pid --no-report -o recording --background always --interval 1; order "
        "10\n"
        "tenure dump $pid --paths; tenure report recording\n"
        "tenure export recording --format folded -o -; tenure detach $pid; order 100\n"
        "tenure attach $pid --no-report -o recording --interval 1; order 20; tenure detach $pid");
    assert_contains(out, "is running");
    assert_contains(out, "held by sessions");
    assert_contains(out, ";open_session 6080");
    json_t *report = report_on("recording");
    assert_int_equal(size_of(report, "processes"), 2);
    assert_between(number_of(site_in(process_in(report, 1), "open_session"), "live_objects"), 20,
                   20);
}

static void a_library_that_is_loaded_later_is_seen_and_let_go(void **state) {
    output_of(
        DRIVING
        "start service_hardened\n"
        "tenure attach $pid --no-report -o recording --interval 1\n"
        "order load $ROOT/tests/attach/plugin.so; order 30; tenure detach $pid; order 30; finish");
    assert_between(live_at("recording", "keep_in_plugin"), 15000, 15000);
}

static size_t processes_after(const char *options, const char *order) {
    output_of(DRIVING "rm -rf recording; start service leak\n"
                      "tenure attach $pid --no-report -o recording --interval 1 %s; order 10\n"
                      "order %s; started+=($answer); order 10; tenure detach $pid\n"
                      "! is_recorded $pid && ! is_recorded $answer && order 10",
              options, order);
    return size_of(report_on("recording"), "processes");
}

static void what_it_starts_is_recorded_and_detached_with_it(void **state) {
    assert_int_equal(processes_after("", "fork"), 2);
    assert_int_equal(processes_after("--no-children", "fork"), 1);
    assert_int_equal(processes_after("--no-children", "exec"), 2);
    assert_true(json_is_null(json_object_get(process_in(report_on("recording"), 1), "attached")));
}

static void children_from_before_are_named(void **state) {
    assert_contains(output_of(DRIVING "start service; order fork; started+=($answer)\n"
                                      "tenure attach $pid --no-report 2>&1"),
                    "it has 1 child from before");
}

static void a_program_that_was_run_can_be_detached_and_attached(void **state) {
    output_of(
        DRIVING
        "start $TENURE run --no-report -o first service leak; order 10\n"
        "tenure detach $pid; order 10\n"
        "tenure attach $pid --no-report -o second --interval 1; order 1000; tenure detach $pid");
    assert_true(flag_of(only_process_in("first"), "stopped_recording"));
    assert_between(live_at("second", "open_session"), 608000 - (128 << 10), 608000);
}

/* Other surroundings */

/* It has a root of its own, with libc and the service, and nothing of tenure's or libunwind's. */
#define IN_CONTAINER                                                                           \
    "mkdir -p root/{proc,tmp,app,old}; cp $ROOT/tests/attach/service root/app\n"               \
    "cp --parents $(ldd root/app/service | grep -o '/[^ ]*') root\n"                           \
    "start unshare --mount --pid --fork --kill-child sh -c 'mount --bind root root && "        \
    "mount -t proc proc root/proc && cd root && pivot_root . old && exec /app/service leak'\n" \
    "pid=$(xargs </proc/$pid/task/$pid/children)\n"

static void a_process_in_a_container_is_reached_from_outside(void **state) {
    skip_unless("unshare --mount --pid --fork --mount-proc true");
    const char *out = output_of(
        DRIVING IN_CONTAINER
        "for turn in 1 2; do\n"
        "  tenure attach $pid --no-report -o recording --interval 1 "
        "--background always; order 100\n"
        "  tenure dump $pid --paths\n"
        "  await eval 'tenure report recording | grep \"is running\"'\n"
        "  tenure detach $pid\n"
        "done\n"
        "$TENURE attach $pid --interval 1 -o again 2>said & tracer=$!\n"
        "await grep 'until Ctrl-C' said; order 100; kill $tracer; wait $tracer; cat said\n"
        "ls /proc/$pid/fd | xargs; rmdir root/tmp");
    assert_contains(out, "and 1 in its container");
    assert_contains(out, "open_session  service.c:");
    assert_contains(out, "\n0 1 2\n");
    json_t *report = report_on("recording");
    assert_int_equal(size_of(report, "processes"), 2);
    json_t *site = site_in(process_in(report, 1), "open_session");
    assert_held(site, "global", "sessions");
    assert_between(number_of(site, "live_objects"), 100, 100);
    assert_string_equal(string_of(item_of(site, "stack", size_of(site, "stack") - 1), "function"),
                        "_start");
}

static void root_reaches_a_user_who_can_read_neither_tenure_nor_the_folder(void **state) {
    skip_unless(AS_NOBODY "true");
    install_in("private");
    output_of(DRIVING "chmod 755 .; chmod 700 private; cp $ROOT/tests/attach/service .\n"
                      "TENURE=private/bin/tenure; start " AS_NOBODY "./service leak\n"
                      "tenure attach $pid --no-report -o private/recording --interval 1; order 10\n"
                      "tenure detach $pid");
    assert_between(live_at("private/recording", "open_session"), 6080, 6080);
}

static void a_user_needs_no_more_than_the_right_to_trace(void **state) {
    skip_unless(AS_NOBODY "true && ! grep -s '[1-3]' /proc/sys/kernel/yama/ptrace_scope");
    install_in("installed");
    const char *said = output_of(
        DRIVING "chmod 777 .; cp $ROOT/tests/attach/service .; start " AS_NOBODY
                "./service\n" AS_NOBODY "installed/bin/tenure attach $pid --for 1ms 2>&1");
    assert_contains(said, "was attached to for");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(ctrl_c_ends_with_the_report_and_its_holders),
        TEST(it_reports_when_the_process_exits_first),
        TEST(the_other_commands_work_and_it_can_be_attached_again),
        TEST(a_library_that_is_loaded_later_is_seen_and_let_go),
        TEST(what_it_starts_is_recorded_and_detached_with_it),
        TEST(children_from_before_are_named),
        TEST(a_program_that_was_run_can_be_detached_and_attached),
        TEST(a_process_in_a_container_is_reached_from_outside),
        TEST(root_reaches_a_user_who_can_read_neither_tenure_nor_the_folder),
        TEST(a_user_needs_no_more_than_the_right_to_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
