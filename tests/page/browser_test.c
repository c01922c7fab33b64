/* The report page in Chromium. scenarios.js and sharing.js have the steps. */
#include "tests/attach/driving.h"
#include "tests/page/recordings.h"

#define PROGRAMS "$ROOT/tests/programs"

static void make_page(const char *name, const char *options) {
    output_of("$TENURE report recording --html %s.html %s", name, options);
}

/* Starting the browser costs more than most scenarios, so a test plays all its pages at once. */
static void play(const char *pages_and_scenarios) {
    output_of("CHROMIUM=$(command -v chromium) node $ROOT/tests/page/drive.js %s",
              pages_and_scenarios);
}

static void drive(const char *scenarios) {
    make_page("page", "");
    play(text("page.html %s", scenarios));
}

/* The page shows no source that is newer than its program, as a checkout is beside a cached build.
 * So the test compiles its own copy. */
static void the_service_can_be_explored_and_shared(void **state) {
    output_of("cp " PROGRAMS
              "/service.c . && gcc -g -O2 -fno-builtin -pthread service.c -o service");
    const char *record =
        DRIVEN "$TENURE run -o recording --interval 32k --seed 1 -- ./service " PROGRAMS;
    output_of("%s 8", record);
    make_page("one", "");
    output_of("%s 4", record);
    make_page("two", "");
    play("one.html verdicts timeline sites flame functions keyboard themes phone clipboard "
         "clipboardWithoutPermission two.html links staleLinks");
}

static void a_running_service_shows_every_leak_and_how_to_find_holders(void **state) {
    output_of(DRIVEN
              "$TENURE run --no-report -o recording --interval 4k --seed 1 --rotate 100ms -- "
              "$ROOT/tests/page/four_leaks done & "
              "while [ ! -e done ] && kill -0 $!; do sleep 0.02; done; "
              "$TENURE report recording --html page.html; rm done; wait");
    play("page.html fourLeaks production shortRange axes phone");
}

static void record_page(const char *name, const char *command) {
    output_of("rm -rf recording; " DRIVEN "$TENURE run -o recording --seed 1 --interval 8k -- %s",
              command);
    make_page(name, "");
}

static void workers_replacements_python_and_an_attach_are_shown_as_such(void **state) {
    record_page("workers", PROGRAMS "/workers 3 4");
    record_page("replaced", "$ROOT/tests/analysis/situations replaced");
    record_page("python", "/usr/bin/python3 $ROOT/tests/page/sessions.py");
    output_of(DRIVING "rm -rf recording; start " DRIVEN "service cache leak\n" ATTACH_DRIVEN
                      "\norder 8000; tenure detach $pid; finish");
    make_page("attached", "");
    play(
        "workers.html workers replaced.html replacement python.html python attached.html attached");
}

static void markup_in_names_and_source_stays_text(void **state) {
    output_of(RECORD_ODD_NAMES);
    make_page("whole", "");
    make_page("bare", "--no-source");
    play("whole.html oddNames source bare.html noSource");
}

static void waits_for_locks_and_usage_are_charted(void **state) {
    output_of("$TENURE run --locks --interval 1 -o recording -- " PROGRAMS
              "/footprints wait_for_locks");
    drive("locks totals phone");
}

static void each_of_many_processes_can_be_chosen(void **state) {
    output_of(RECORD_MANY_STACKS " 2 40");
    drive("processes phone");
}

static void an_empty_recording_says_so(void **state) {
    output_of("$TENURE run -o recording -- true");
    drive("empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_service_can_be_explored_and_shared),
        TEST(a_running_service_shows_every_leak_and_how_to_find_holders),
        TEST(workers_replacements_python_and_an_attach_are_shown_as_such),
        TEST(markup_in_names_and_source_stays_text),
        TEST(waits_for_locks_and_usage_are_charted),
        TEST(each_of_many_processes_can_be_chosen),
        TEST(an_empty_recording_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
