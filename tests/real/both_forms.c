#include "tests/real/both_forms.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static outcome run_with(const char *record, const char *command) {
    return run("rm -rf recording; export RECORD=\"%s\"\n%s", record, command);
}

static json_t *check_recording(yield least) {
    json_t *report = report_on("recording");
    size_t count = 0;
    for (size_t i = 0; i < size_of(report, "processes"); i++) {
        json_t *process = process_in(report, i);
        count += strcmp(string_of(process, "command"), least.name) == 0 &&
                 size_of(process, "sites") > 0 &&
                 number_of(process, "allocated_bytes") >= least.bytes;
    }
    assert_between(count, least.processes, INFINITY);
    return report;
}

/* Returns what was printed on standard error. */
static const char *check_form(const char *options, const char *command, outcome alone) {
    outcome recorded = run_with(text("$TENURE run -o $PWD/recording %s --", options), command);
    fputs(recorded.err, stdout); /* the log keeps each report, for people to judge */
    assert_string_equal(recorded.out, alone.out);
    assert_int_equal(recorded.status, alone.status);
    return recorded.err;
}

json_t *check_both_forms(const char *command, int status, yield least) {
    outcome alone = run_with("", command);
    assert_string_equal(alone.err, "");
    assert_string_not_equal(alone.out, "");
    assert_int_equal(alone.status, status);

    const char *report = check_form(EVERY_FEATURE, command, alone);
    assert_int_equal(report[0], '\n'); /* so nothing came before the report */
    assert_contains(report, "Locks were profiled too");
    check_recording(least);

    assert_string_equal(check_form(PRODUCTION, command, alone), "");
    return check_recording(least);
}
