/* The report page in Chromium. scenarios.js has the steps. */
#include "tests/page/recordings.h"
#include "tests/support/harness.h"

#define PROGRAMS "$ROOT/tests/programs"

static void drive(const char *options, const char *scenarios) {
    output_of("$TENURE report recording --html page.html %s", options);
    output_of("CHROMIUM=$(command -v chromium) node $ROOT/tests/page/drive.js page.html %s",
              scenarios);
}

static void the_service_can_be_explored_by_mouse_and_keyboard(void **state) {
    output_of(DRIVEN "$TENURE run -o recording --interval 32k --seed 1 -- " PROGRAMS
                     "/service " PROGRAMS " 8");
    drive("", "verdicts timeline sites flame functions keyboard themes phone");
}

static void markup_in_names_and_source_stays_text(void **state) {
    output_of(RECORD_ODD_NAMES);
    drive("", "oddNames source");
    drive("--no-source", "noSource");
}

static void waits_for_locks_and_usage_are_charted(void **state) {
    output_of("$TENURE run --locks --interval 1 -o recording -- " PROGRAMS
              "/footprints wait_for_locks");
    drive("", "locks phone");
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
        TEST(markup_in_names_and_source_stays_text),
        TEST(waits_for_locks_and_usage_are_charted),
        TEST(each_of_many_processes_can_be_chosen),
        TEST(an_empty_recording_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
