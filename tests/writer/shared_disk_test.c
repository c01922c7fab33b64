/* Many processes, several runs and containers in one recording, and a volume smaller than its cap.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

#define WORKERS "$ROOT/tests/programs/workers "
#define LOSER "$ROOT/tests/programs/shapes lists"
#define RECORD "$TENURE run --no-report --seed 1 --interval 4k -o recording "
#define AWAIT(file) "for i in {1..3000}; do test -e " file " && break; sleep 0.02; done\n"

static long kib_of_chunks(void) {
    return strtol(output_of("find recording -name '*.jfr' -exec cat {} + | wc -c"), NULL, 10) /
           1024;
}

static size_t count_where(json_t *report, const char *field, const char *value) {
    size_t count = 0;
    for (size_t i = 0; i < size_of(report, "processes"); i++) {
        count += strcmp(string_of(process_in(report, i), field), value) == 0;
    }
    return count;
}

static void require(const char *command) {
    if (run("%s", command).status != 0) {
        skip();
    }
}

/* Each has the share that 200 have of 64 MB. */
static void workers_keep_their_verdicts_and_share_a_row(void **state) {
    output_of(DRIVEN RECORD "--max-disk 2560k " WORKERS "8 20");
    assert_between(kib_of_chunks(), 1000, 2560);
    json_t *report = report_on("recording");
    assert_int_equal(count_where(report, "conclusion", "growing"), 8);
    json_t *worker = process_in(report, 1);
    assert_true(flag_of(worker, "abridged"));
    assert_true(number_of(worker, "deleted_chunks") > 0);
    assert_near(number_of(site_in(worker, "open_session"), "live_bytes"), 40e6, 0.4);

    const char *shown = output_of("$TENURE report recording");
    assert_contains(shown, "8 growing");
    assert_contains(shown, "in 8 processes");
    assert_int_equal(count_of(shown, "open_session"), 1);
    assert_int_equal(count_of(output_of("$TENURE report recording --all"), "\nGROWING"), 8);
}

static void the_cap_holds_while_the_one_who_prunes_is_stuck(void **state) {
    output_of("mkdir recording; " DRIVEN "flock -o recording/.tenure-$UID " RECORD
              "--max-disk 640k " WORKERS "2 20");
    assert_between(kib_of_chunks(), 250, 700);
    assert_int_equal(count_where(report_on("recording"), "conclusion", "growing"), 2);
}

static outcome run_suite(const char *options, const char *tests) {
    output_of("rm -rf recording");
    return run(DRIVEN "$TENURE run -o recording --max-disk 128k %s -- bash -c \"%s\"", options,
               tests);
}

static void a_loss_outlasts_clean_processes_and_those_are_counted(void **state) {
    assert_int_equal(
        run_suite("--seed 1 --interval 1", LOSER "; for i in {1..30}; do /bin/true; done; :")
            .status,
        0);
    assert_between(kib_of_chunks(), 32, 128);
    outcome result = run("$TENURE report recording --fail-on lost --min-size 4k");
    assert_int_equal(result.status, 1);
    assert_contains(result.out, "Deleted to fit the disk or its cap");
    json_t *deleted = json_object_get(report_on("recording"), "deleted");
    assert_between(number_of(deleted, "processes"), 15, 62);
    assert_int_equal(number_of(deleted, "unjudged_processes"), 0);
}

/* The cap cannot know that the larger losses are the ones that do not count. */
static void a_run_s_gate_judges_what_the_cap_evicts(void **state) {
    output_of("echo 'int main(void) { return !__builtin_malloc(1000000); }' | cc -xc - -o known\n"
              "echo 'leak:/known$' > suppressed");
    const char *gate =
        "--interval 1 --fail-on lost,unchecked --min-size 14400 --suppressions suppressed";
    const char *others = "for i in {1..20}; do ./known; done; :";
    outcome result = run_suite(gate, text(LOSER "; %s", others));
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "--fail-on matched: lost in shapes");
    assert_contains(result.err, "Deleted to fit");
    assert_string_equal(output_of("find recording -name '.review-*'"), "");

    assert_int_equal(run_suite(gate, others).status, 0);
    result = run("$TENURE report recording --fail-on lost");
    assert_contains(result.err, "that the disk cap deleted had lost memory");
    assert_int_equal(
        run("$TENURE report recording --fail-on lost,unchecked --suppressions suppressed").status,
        1);
}

static void a_tiny_cap_leaves_a_run_s_gate_its_verdict(void **state) {
    outcome result =
        run(DRIVEN "$TENURE run --seed 1 --max-disk 32k --fail-on growing " WORKERS "1 5");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "--fail-on matched: open_session");

    output_of(DRIVEN RECORD "--max-disk 32k " WORKERS "1 10");
    assert_int_equal(run("$TENURE report recording --fail-on growing,unchecked").status, 1);
}

static void a_gate_judges_its_own_run_with_the_runs_inside_it(void **state) {
    outcome result = run("{ " AWAIT(
        "begun") "$TENURE run -o recording " LOSER " 2>/dev/null\n"
                 "for chunk in $(grep -l shapes recording/*/*); do echo damage > $chunk.jfr; done; "
                 "touch done; } &\n"
                 "$TENURE run -o recording --fail-on lost,unchecked --min-size 10k "
                 "bash -c '"
                 ": > begun; mkfifo never; until [ -e done ]; do read -t 0.02 <> never; done; :'");
    assert_int_equal(result.status, 0);
    assert_lacks(result.err, "shapes");
    assert_int_equal(run("$TENURE report recording --fail-on lost --min-size 10k").status, 1);

    result = run("$TENURE run -o nested --fail-on lost --min-size 10k $TENURE run " LOSER);
    assert_contains(result.err, "--fail-on matched: lost in shapes");
}

static void old_chunks_make_room_on_a_small_volume(void **state) {
    require("mkdir recording; unshare -m mount -t tmpfs none recording");
    json_t *worker = process_in(
        parse_json(output_of(
            "unshare -m bash -c 'mount -t tmpfs -o size=1m none recording; " DRIVEN RECORD WORKERS
            "1 30; $TENURE report recording --json --pid $(ls recording | tail -1 | cut -d- "
            "-f1)'")),
        0);
    assert_between(number_of(worker, "duration_s"), 27.5, 31);
    assert_string_equal(string_of(worker, "conclusion"), "growing");
}

static void assert_seen_running(const char *container) {
    require(text("%s true", container));
    const char *metrics = output_of(
        "%s " DRIVEN RECORD "--max-disk 1M " WORKERS "1 8 stays >/dev/null &\n" AWAIT(
            "stays") "unshare -pf --mount-proc " DRIVEN RECORD "--max-disk 16k " WORKERS "1 0\n"
                     "$TENURE export recording --format prometheus -o /dev/stdout\n"
                     "$TENURE report recording --json > while; rm stays; wait",
        container);
    assert_contains(metrics, "state=\"running\",site=\"open_session\"");
    assert_int_equal(count_where(parse_json(output_of("cat while")), "end", "running"), 1);
    assert_int_equal(count_where(report_on("recording"), "end", "running"), 0);
}

static void a_process_in_another_pid_namespace_is_running_and_is_not_deleted(void **state) {
    assert_seen_running("unshare -pf --mount-proc");
}

static void so_is_one_that_cannot_read_the_boot_id(void **state) {
    assert_seen_running(
        "unshare -m sh -c 'mount -t proc -o subset=pid proc /proc && exec \"$@\"' -");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(workers_keep_their_verdicts_and_share_a_row),
        TEST(the_cap_holds_while_the_one_who_prunes_is_stuck),
        TEST(a_loss_outlasts_clean_processes_and_those_are_counted),
        TEST(a_run_s_gate_judges_what_the_cap_evicts),
        TEST(a_tiny_cap_leaves_a_run_s_gate_its_verdict),
        TEST(a_gate_judges_its_own_run_with_the_runs_inside_it),
        TEST(old_chunks_make_room_on_a_small_volume),
        TEST(a_process_in_another_pid_namespace_is_running_and_is_not_deleted),
        TEST(so_is_one_that_cannot_read_the_boot_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
