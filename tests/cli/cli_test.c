/* The commands' help, errors and exit statuses. */
#include "tests/support/harness.h"

#define SCENARIOS "$ROOT/tests/programs/scenarios "

static void every_command_has_help(void **state) {
    const char *commands[] = {"run", "report", "print", "dump"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        assert_contains(output_of("$TENURE %s --help", commands[i]),
                        text("Usage: tenure %s", commands[i]));
        assert_contains(output_of("$TENURE --help"), text("\n  %s ", commands[i]));
    }
    assert_int_equal(run("$TENURE").status, 2);
}

static void a_wrong_call_gets_one_line(void **state) {
    const struct {
        const char *arguments, *cause;
        int status;
    } cases[] = {
        {"frobnicate", "no command 'frobnicate'", 2},
        {"report", "needs a PATH", 2},
        {"report a b", "'b' is one too many", 2},
        {"report . --jsno", "no option --jsno", 2},
        {"report . -x", "no option -x", 2},
        {"report . --skip", "--skip needs a value", 2},
        {"report . --fail-on shrinking", "--fail-on is 'shrinking'", 2},
        {"report . --debug-dir nowhere", "'nowhere', which is not a folder", 2},
        {"print . --all", "no option --all", 2},
        {"dump twelve", "'twelve' is not a process id", 2},
        {"run", "needs a program", 125},
        {"run --fast -- true", "no option --fast", 125},
        {"run --interval 64q -- true", "--interval is '64q'", 125},
        {"run --no-report --budget 0,5 -- true", "--budget is '0,5'", 125},
        {"run -o /dev/null/x -- true", "cannot write in /dev/null/x: Not a directory", 125},
        {"run -- /", "cannot run /: Permission denied", 126},
        {"run -- no-such-program", "cannot run no-such-program", 127},
        {"run --no-report -- no-such-program", "cannot run no-such-program", 127},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_refused(run("$TENURE %s", cases[i].arguments), cases[i].status, cases[i].cause);
    }
    assert_refused(run("TENURE_OPTIONS=speed=9 $TENURE run true"), 125, "no option 'speed'");
    assert_string_equal(output_of("ls -A"), "");
}

static void a_path_with_nothing_to_read_gets_one_line(void **state) {
    output_of(
        "$TENURE run --no-report -o recording true && head -c 2000 recording/*/* > cut.jfr && "
        "mkdir folder && touch empty.jfr && echo 'Dear diary' > foreign.jfr && mkfifo pipe");
    const char *cases[][2] = {
        {"missing", "missing cannot be read: No such file"},
        {"folder", "folder holds no chunks"},
        {"empty.jfr", "empty.jfr is empty"},
        {"cut.jfr", "cut.jfr is cut short"},
        {"foreign.jfr", "foreign.jfr is not a recording"},
        {"pipe", "pipe is not a file"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_refused(run("$TENURE report %s", cases[i][0]), 3, cases[i][1]);
        assert_refused(run("$TENURE print --json %s", cases[i][0]), 3, cases[i][1]);
    }

    /* Beside a good chunk they are warnings. */
    assert_int_equal(size_of(report_on("."), "warnings"), 3);
    assert_int_equal(count_of(output_of("$TENURE report ."), "\nwarning: "), 3);
    assert_int_equal(size_of(parse_json(output_of("$TENURE print --json .")), "chunks"), 1);
}

static void run_ends_as_its_program_did_and_leaves_it_the_streams(void **state) {
    outcome result = run("echo in | $TENURE run sh -c 'cat; exit 42'");
    assert_int_equal(result.status, 42);
    assert_string_equal(result.out, "in\n");
    assert_contains(result.err, "tenure report tenure-sh-");
    assert_int_equal(run("exec $TENURE run sh -c 'kill -TERM $$'").status, 143);
}

static void watch_follows_a_process_until_it_ends(void **state) {
    const char *printed = output_of(
        "mkdir recording; mkfifo in; $TENURE watch --json recording > reports & watcher=$!; "
        "$TENURE run --no-report --background always --rotate 100ms -o recording cat < in & exec "
        "3> in; "
        "until [ $(wc -l < reports) -ge 2 ]; do sleep 0.1; done; exec 3>&-; wait $watcher && cat "
        "reports");
    assert_true(count_of(printed, "\"end\":\"running\"") >= 2);
    assert_int_equal(count_of(printed, "\"end\":\"exited\""), 1);
}

static void run_passes_a_signal_on(void **state) {
    outcome result = run("mkfifo in out; $TENURE run " SCENARIOS "serve <in >out & "
                         "exec 3>in; read <out; kill -TERM $!; wait $!");
    assert_int_equal(result.status, 143);
    assert_contains(result.err, "killed");
}

static void run_reports_only_on_its_own_processes(void **state) {
    output_of("$TENURE run -o 'a \"b\", é/' " SCENARIOS "forms");
    const char *report =
        run("$TENURE run -o 'a \"b\", é/' --interval ' 1 ' " SCENARIOS "small").err;
    assert_contains(report, "keep_small_blocks");
    assert_contains(report, "too short to tell what is growing");
    assert_lacks(report, "by_malloc");
    assert_int_equal(size_of(report_on("a*"), "processes"), 2);
}

static void a_warning_names_only_a_process_that_is_shown(void **state) {
    output_of("$TENURE run --no-report -o recording " SCENARIOS "mmap && for name in a b c d; do "
              "cp $ROOT/tests/programs/own_malloc $name && "
              "$TENURE run --no-report -o recording ./$name || exit; done");
    const char *report = output_of("$TENURE report recording");
    assert_contains(report,
                    "Not shown: 2 other processes, 2 too short to judge, 2 with a warning.\n");
    assert_int_equal(count_of(report, "\nwarning: "), 2);
    for (const char *name = "abcd"; *name; name++) {
        assert_int_equal(count_of(report, text("\nwarning: %c has an allocator", *name)),
                         count_of(report, text("\n%c (pid ", *name)));
    }
    assert_int_equal(count_of(output_of("$TENURE report recording --all"), "\nwarning: "), 4);
    assert_int_equal(size_of(report_on("recording"), "warnings"), 4);
}

static void the_next_command_can_be_pasted_into_a_shell(void **state) {
    assert_contains(run("$TENURE run -o \"Ann's run\" " SCENARIOS "small").err,
                    "tenure report 'Ann'\\''s run'\n");
}

static void the_production_form_keeps_the_pid_and_survives_a_bad_folder(void **state) {
    outcome result = run("echo $$; exec $TENURE run --no-report -o recording sh -c 'echo $$'");
    double pid = number_of(only_process_in("recording"), "pid");
    assert_string_equal(result.out, text("%.0f\n%.0f\n", pid, pid));
    assert_string_equal(result.err, "");
    assert_refused(run("$TENURE run --no-report -o /dev/null/x sh -c 'exit 9'"), 9,
                   "runs unrecorded");
}

static void flags_override_the_variable_which_overrides_the_form(void **state) {
    assert_contains(output_of("TENURE_OPTIONS='budget=2,directory=here' $TENURE run --budget 3 "
                              "printenv TENURE_OPTIONS"),
                    "budget=5,paths,early-paths,budget=2,directory=here,budget=3,");
    assert_int_equal(number_of(only_process_in("here"), "chunks"), 1);
}

static void colour_is_only_for_a_terminal(void **state) {
    output_of("$TENURE run -o recording " SCENARIOS "small");
    const char *on_terminal = "TERM=xterm %s script -qec '$TENURE report recording' /dev/null";
    assert_contains(output_of(on_terminal, ""), "\033[1m");
    assert_lacks(output_of(on_terminal, "NO_COLOR=1"), "\033[1m");
    assert_lacks(output_of("TERM=xterm $TENURE report recording 2>&1"), "\033");
}

static void print_shows_each_event_as_text_and_as_json(void **state) {
    output_of("$TENURE run --no-paths -o recording " SCENARIOS "small");
    const char *shown = output_of("$TENURE print recording");
    assert_int_equal(count_of(shown, "  objectSize = 100 bytes\n"), 10);
    assert_contains(shown, "keep_small_blocks in scenarios at 0x");
    json_t *chunk = item_of(parse_json(output_of("$TENURE print --json recording")), "chunks", 0);
    json_t *event = item_of(chunk, "events", 0);
    assert_string_equal(string_of(event, "type"), "jdk.OldObjectSample");
    assert_int_equal(number_of(json_object_get(event, "values"), "objectSize"), 100);
    assert_refused(run("$TENURE print recording > /dev/full"), 3, "cannot write the output");
}

static void a_folder_s_name_need_not_be_utf_8(void **state) {
    output_of("$TENURE run -o 'caf\xe9' " SCENARIOS "small");
    output_of("$TENURE export caf* --format jfr -o joined.jfr");
    site_in(only_process_in("joined.jfr"), "keep_small_blocks");
}

static outcome dump_while_serving(const char *prefix, const char *argument, const char *commands) {
    return run("rm -rf in out rec*; mkfifo in out; %s $TENURE run --no-report -o recording "
               "--rotate 1h " SCENARIOS
               "serve %s <in >out & exec 3>in; read <out; pid=$!; %s $TENURE dump $pid; status=$?; "
               "exec 3>&-; wait; exit $status",
               prefix, argument, commands);
}

static void dump_gets_a_chunk_from_a_busy_host_with_one_thread(void **state) {
    outcome result = dump_while_serving("", "busy", "");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, output_of("realpath recording/*/*.jfr | sed -n 1p"));
}

static void dump_works_after_the_folder_was_moved_or_deleted(void **state) {
    const char *changes[] = {"mv recording recording.old;", "rm -r recording;",
                             "mv recording recording.old; mkdir recording;"};
    for (size_t i = 0; i < COUNT(changes); i++) {
        outcome result = dump_while_serving("", "busy", changes[i]);
        assert_int_equal(result.status, 0);
        assert_string_equal(result.out, output_of("realpath recording/*/*.jfr | sed -n 1p"));
    }
}

static void need_namespaces(void) {
    if (run("unshare -Urmpf --mount-proc mount -t tmpfs tmpfs .").status != 0) {
        skip();
    }
}

static void dump_reaches_into_a_container(void **state) {
    need_namespaces();
    outcome result = dump_while_serving("unshare -Urmpf --mount-proc sh -c 'mkdir recording; mount "
                                        "-t tmpfs tmpfs recording; exec \"$@\"' sh",
                                        "busy", "read pid </proc/$pid/task/$pid/children;");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "/recording/1-");
}

static void an_empty_recording_is_explained_and_fails_a_gate(void **state) {
    outcome result =
        run("(ulimit -f 0; $TENURE run --fail-on lost true; echo status $?) 2>&1 | cat");
    assert_contains(result.out, "File too large");
    assert_contains(result.out, "status 125");
    need_namespaces();
    result = run(
        "mkdir m; unshare -Urm sh -c 'mount -t tmpfs -o size=64k tmpfs m; cat /dev/zero >m/fill; "
        "$TENURE run --no-report -o m/a true; echo $?; $TENURE report m/a; echo $?; "
        "$TENURE run -o m/b true; echo $?; $TENURE run -o m/b --fail-on growing true; echo $?'");
    assert_string_equal(result.out, "0\n3\n0\n125\n");
    assert_int_equal(count_of(result.err, "the disk of m/a is full"), 2);
    assert_int_equal(count_of(result.err, "nothing was recorded: the disk of m/b is full"), 2);
}

static void dump_says_why_there_is_no_chunk(void **state) {
    assert_refused(dump_while_serving("", "", ""), 3, "--background always");
    assert_string_equal(output_of("find recording -name '*.request'"), "");
    assert_refused(run("$TENURE dump $$; exit $?"), 3, "is not being recorded");
    assert_refused(run("$TENURE dump 2000000000"), 3, "No such process");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_command_has_help),
        TEST(a_wrong_call_gets_one_line),
        TEST(a_path_with_nothing_to_read_gets_one_line),
        TEST(run_ends_as_its_program_did_and_leaves_it_the_streams),
        TEST(watch_follows_a_process_until_it_ends),
        TEST(run_passes_a_signal_on),
        TEST(run_reports_only_on_its_own_processes),
        TEST(a_warning_names_only_a_process_that_is_shown),
        TEST(the_next_command_can_be_pasted_into_a_shell),
        TEST(the_production_form_keeps_the_pid_and_survives_a_bad_folder),
        TEST(flags_override_the_variable_which_overrides_the_form),
        TEST(colour_is_only_for_a_terminal),
        TEST(print_shows_each_event_as_text_and_as_json),
        TEST(a_folder_s_name_need_not_be_utf_8),
        TEST(dump_gets_a_chunk_from_a_busy_host_with_one_thread),
        TEST(dump_works_after_the_folder_was_moved_or_deleted),
        TEST(dump_reaches_into_a_container),
        TEST(an_empty_recording_is_explained_and_fails_a_gate),
        TEST(dump_says_why_there_is_no_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
