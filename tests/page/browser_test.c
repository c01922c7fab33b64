/* The report page in Chromium. scenarios.js and sharing.js have the steps. */
#include "tests/page/recordings.h"
#include "tests/support/harness.h"

#define PROGRAMS "$ROOT/tests/programs"

static void play(const char *scenarios) {
    output_of("CHROMIUM=$(command -v chromium) node $ROOT/tests/page/drive.js page.html %s",
              scenarios);
}

static void drive(const char *options, const char *scenarios) {
    output_of("$TENURE report recording --html page.html %s", options);
    play(scenarios);
}

static void the_service_can_be_explored_by_mouse_and_keyboard(void **state) {
    const char *record =
        DRIVEN "$TENURE run -o recording --interval 32k --seed 1 -- " PROGRAMS "/service " PROGRAMS;
    output_of("%s 8", record);
    drive("", "verdicts timeline sites flame functions keyboard themes phone clipboard "
              "clipboardWithoutPermission");
    output_of("%s 4", record);
    drive("", "links staleLinks");
}

static void a_running_service_shows_every_leak_and_how_to_find_holders(void **state) {
    output_of(DRIVEN
              "$TENURE run --no-report -o recording --interval 4k --seed 1 --rotate 100ms -- "
              "$ROOT/tests/page/four_leaks done & "
              "while [ ! -e done ] && kill -0 $!; do sleep 0.02; done; "
              "$TENURE report recording --html page.html; rm done; wait");
    play("fourLeaks production shortRange axes phone");
}

static void workers_are_summed(void **state) {
    output_of(DRIVEN "$TENURE run -o recording --seed 1 -- " PROGRAMS "/workers 3 4");
    drive("", "workers");
}

static void a_site_that_replaces_another_says_so(void **state) {
    output_of(DRIVEN "$TENURE run -o recording --seed 1 --interval 8k -- "
                     "$ROOT/tests/analysis/situations replaced");
    drive("", "replacement");
}

static void python_has_its_own_frames_and_types(void **state) {
    output_of(DRIVEN "$TENURE run -o recording --seed 1 --interval 8k -- /usr/bin/python3 "
                     "$ROOT/tests/page/sessions.py");
    drive("", "python");
}

static void markup_in_names_and_source_stays_text(void **state) {
    output_of(RECORD_ODD_NAMES);
    drive("", "oddNames source");
    drive("--no-source", "noSource");
}

static void waits_for_locks_and_usage_are_charted(void **state) {
    output_of("$TENURE run --locks --interval 1 -o recording -- " PROGRAMS
              "/footprints wait_for_locks");
    drive("", "locks totals phone");
}

static void each_of_many_processes_can_be_chosen(void **state) {
    output_of(RECORD_MANY_STACKS " 2 40");
    drive("", "processes phone");
}

static void an_empty_recording_says_so(void **state) {
    output_of("$TENURE run -o recording -- true");
    drive("", "empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_service_can_be_explored_by_mouse_and_keyboard),
        TEST(a_running_service_shows_every_leak_and_how_to_find_holders),
        TEST(workers_are_summed),
        TEST(a_site_that_replaces_another_says_so),
        TEST(python_has_its_own_frames_and_types),
        TEST(markup_in_names_and_source_stays_text),
        TEST(waits_for_locks_and_usage_are_charted),
        TEST(each_of_many_processes_can_be_chosen),
        TEST(an_empty_recording_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
