/* `tenure export`, as far as it can be checked without other viewers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tests/export/samples.h"

#define EXPORT "$TENURE export recording --format "

static const char *const formats[] = {"pprof", "folded", "jfr", "prometheus"};

/* Of the last words of the lines of `file` that have `part`. */
static double sum_in(const char *file, const char *part) {
    return strtod(output_of("awk -v part='%s' '!/^#/ && index(\";\" $0, part) { sum += $NF } "
                            "END { printf \"%%.9f\", sum }' %s",
                            part, file),
                  NULL);
}

static void folded_sums_equal_top_s(void **state) {
    record_variety();
    for (const char *const *options = selections; *options; options++) {
        output_of(EXPORT "folded -o stacks %s", *options);
        assert_agrees(sum_in("stacks", ";"), top_total(*options));
        assert_string_equal(output_of("sed 's/ [0-9]*$//' stacks | sort | uniq -d"), "");
        output_of("sed 's/ [0-9]*$/;&/' stacks > closed");
        json_t *functions = top_functions(*options);
        for (size_t i = 0; i < json_array_size(functions); i++) {
            json_t *function = json_array_get(functions, i);
            const char *name = string_of(function, "function");
            assert_agrees(sum_in("closed", text(";%s;", name)),
                          top_amount(function, "inclusive", *options));
            assert_agrees(sum_in("closed", text(";%s; ", name)),
                          top_amount(function, "exclusive", *options));
        }
    }
    const char *stacks = output_of(EXPORT "folded -o -");
    assert_contains(stacks, ";record_variety;work;inlined_site ");
    assert_contains(stacks, "[stack cut short];allocate_by_route ");
}

static void series_equal_the_report_s_and_top_s(void **state) {
    record_variety();
    output_of(EXPORT "prometheus -o series");
    assert_agrees(sum_in("series", "tenure_site_live_bytes"), top_total(""));
    assert_agrees(sum_in("series", "tenure_lock_wait_seconds") * 1e9, top_total("--by wait"));
    assert_int_equal(sum_in("series", "tenure_lock_waits"), 3);
    json_t *process = only_process_in("recording");
    assert_agrees(sum_in("series", "tenure_resident_bytes"), number_of(process, "resident_bytes"));
    assert_int_equal(sum_in("series", "tenure_site_verdicts"), size_of(process, "sites"));
    output_of(EXPORT "prometheus --heap second --type Page -o - | grep live_bytes > series");
    assert_agrees(sum_in("series", "site=\"inlined_site\",heap=\"second\",type=\"Page\""),
                  top_total("--heap second --type Page"));
}

static void a_running_process_is_told_from_an_ended_one(void **state) {
    record_sites(1);
    tenure_alloc(start_recording((tenure_options){.interval = 1}), object_number(0), 64);
    tenure_rotate();
    output_of(EXPORT "prometheus -o - | grep live_bytes > series");
    assert_int_equal(sum_in("series", "state=\"running\""), 64);
    assert_int_equal(sum_in("series", "state=\"ended\""), 1000);
}

static void series_are_bounded_and_the_rest_is_summed(void **state) {
    char *own_name = program_invocation_short_name;
    for (int program = 0; program < 14; program++) {
        program_invocation_short_name = (char *)text("program_%d", program);
        record_sites(program == 3 ? 300 : 30);
    }
    program_invocation_short_name = own_name;
    const char *series = output_of(EXPORT "prometheus -o - | tee series");
    assert_int_equal(count_of(series, "\ntenure_processes{"), 10 + 1);
    assert_int_equal(count_of(series, "\ntenure_site_live_bytes{"), 50 + 11);
    assert_in_range(count_of(series, "\ntenure_lock_waits{"), 20 + 1, 20 + 11);
    assert_contains(series, "command=\"program_3\",state=\"ended\",site=\"site_300\"");
    assert_contains(series, "command=\"other\",state=\"ended\",site=\"other\"");
    assert_lacks(series, "pid");
    assert_int_equal(sum_in("series", "tenure_processes"), 14);
    assert_int_equal(sum_in("series", "tenure_lock_waits"), 13 * 30 + 300);
    assert_agrees(sum_in("series", "tenure_site_live_bytes"), top_total(""));
    assert_string_equal(output_of("sed 's/ [^ ]*$//' series | sort | uniq -d"), "");
}

static void tenure_reads_its_jfr_as_it_does_the_recording(void **state) {
    record_variety();
    output_of(EXPORT "jfr -o joined.jfr");
    assert_true(json_equal(only_process_in("joined.jfr"), only_process_in("recording")));
    assert_string_equal(output_of("$TENURE top --all --by allocated joined.jfr"),
                        output_of("$TENURE top --all --by allocated recording"));
    output_of("$TENURE export joined.jfr --format jfr -o - | cmp - joined.jfr");
    output_of(EXPORT "jfr --at 0s -o first.jfr");
    assert_int_equal(number_of(only_process_in("first.jfr"), "chunks"), 1);
}

/* The JDK's `jfr view` looks a type up in the first chunk, and expects its events to have that id.
 */
static void every_chunk_of_a_jfr_declares_the_events_that_the_last_has(void **state) {
    record_variety();
    output_of(EXPORT "jfr -o joined.jfr && gzip -r recording && " EXPORT
                     "jfr -o - | cmp - joined.jfr");
    assert_string_equal(output_of("grep -ao jdk.ObjectAllocationSample joined.jfr | wc -l"), "3\n");
    const char *with_samples = "$TENURE print --json %s | jq -c '[.chunks[] | any(.events[]; .type "
                               "== \"jdk.ObjectAllocationSample\")]'";
    assert_string_equal(output_of(with_samples, "joined.jfr"), "[false,false,true]\n");
    output_of("$TENURE export joined.jfr --format jfr --at 0s -o first.jfr");
    assert_string_equal(output_of(with_samples, "first.jfr"), "[true]\n");
}

static void jfr_takes_the_biggest_of_several_processes_and_says_so(void **state) {
    record_sites(1);
    record_sites(3);
    record_sites(2);
    assert_refused(run(EXPORT "jfr -o joined.jfr"), 0, "the biggest of 3; --pid");
    assert_int_equal(number_of(only_process_in("joined.jfr"), "live_bytes"), 6000);
}

static void odd_names_stay_text(void **state) {
    record_odd_names();
    assert_contains(output_of(EXPORT "folded -o - | tee stacks"),
                    "script;a\"b\\x3bc\\d\\x1b[2J\\x0ae\uFFFD\\x2012 4096\n");
    assert_string_equal(output_of("wc -l < stacks"), "1\n");
    const char *quoted = "\"a\\\"b;c\\\\d\\\\x1b[2J\\\\x0ae\uFFFD 12\"";
    const char *series = output_of(EXPORT "prometheus -o -");
    assert_contains(series, text("site=%s,heap=\"toy\",type=%s} 4096\n", quoted, quoted));
    assert_contains(series, text("type=%s} 1\n", quoted));
}

static void a_filter_that_matches_nothing_says_so_and_leaves_the_old_file(void **state) {
    record_variety();
    output_of("mkdir out && echo old > out/file");
    for (size_t i = 0; i < COUNT(formats); i++) {
        assert_refused(run(EXPORT "%s --pid 1 -o out/file", formats[i]), 3, "matches --pid 1");
        assert_refused(run("$TENURE export nowhere --format %s -o out/file", formats[i]), 3,
                       "nowhere");
        if (strcmp(formats[i], "jfr") != 0) {
            assert_refused(run(EXPORT "%s --thread nobody -o out/file", formats[i]), 3, "worker");
        }
    }
    assert_string_equal(output_of("ls -A out; cat out/file"), "file\nold\n");
}

static void a_write_that_fails_leaves_the_old_file(void **state) {
    record_variety();
    output_of("mkdir out && echo old > out/file");
    assert_refused(run("ulimit -f 1; " EXPORT "jfr -o out/file"), 3, "File too large");
    assert_string_equal(output_of("ls -A out; cat out/file"), "file\nold\n");
    assert_refused(run(EXPORT "folded -o missing/file"), 3, "cannot write missing/file");
    assert_refused(run(EXPORT "folded -o out"), 3, "Is a directory");
    assert_refused(run(EXPORT "folded -o - > /dev/full"), 3, "No space");
}

static void a_file_is_replaced_but_a_link_or_a_pipe_stays(void **state) {
    record_sites(1);
    assert_string_equal(output_of("umask 077; echo old > a.prom; exec 3< a.prom; " EXPORT
                                  "prometheus -o a.prom && cat <&3 && stat -c %%a a.prom"),
                        "old\n644\n");
    assert_contains(output_of("ln -s a.prom link && " EXPORT "folded -o link && test -L link && "
                              "cat a.prom"),
                    "site_1 1000\n");
    assert_contains(output_of("mkfifo pipe; timeout 60 cat pipe & " EXPORT
                              "folded -o pipe && wait && test -p pipe"),
                    "site_1 1000\n");
}

static void a_peak_that_is_gone_by_the_end_is_pointed_out(void **state) {
    tenure_heap *heap = start_recording((tenure_options){.interval = 1});
    tenure_alloc(heap, object_number(0), 5000);
    tenure_rotate();
    tenure_free(heap, object_number(0));
    tenure_stop();
    assert_refused(run(EXPORT "folded -o stacks"), 0, "--at peak");
    assert_string_equal(output_of("cat stacks"), "");
    assert_contains(output_of(EXPORT "folded --at peak -o -"), " 5000\n");
}

static void wrong_calls_are_refused(void **state) {
    record_sites(1);
    assert_refused(run("$TENURE export recording -o out"), 2, "needs a --format");
    assert_refused(run(EXPORT "svg -o out"), 2, "must be pprof, folded, jfr or prometheus");
    assert_refused(run(EXPORT "pprof"), 2, "needs -o FILE");
    assert_refused(run(EXPORT "prometheus --by wait -o out"), 2, "for --format pprof and folded");
    assert_refused(run(EXPORT "jfr --heap pool -o out"), 2, "whole chunks");
    assert_refused(
        run("cp recording/*/*.jfr a.jfr; $TENURE export a.jfr --format pprof -o ./a.jfr"), 2,
        "the recording itself");
    output_of("test ! -e out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(folded_sums_equal_top_s),
        RECORDING_TEST(series_equal_the_report_s_and_top_s),
        RECORDING_TEST(a_running_process_is_told_from_an_ended_one),
        RECORDING_TEST(series_are_bounded_and_the_rest_is_summed),
        RECORDING_TEST(tenure_reads_its_jfr_as_it_does_the_recording),
        RECORDING_TEST(every_chunk_of_a_jfr_declares_the_events_that_the_last_has),
        RECORDING_TEST(jfr_takes_the_biggest_of_several_processes_and_says_so),
        RECORDING_TEST(odd_names_stay_text),
        RECORDING_TEST(a_filter_that_matches_nothing_says_so_and_leaves_the_old_file),
        RECORDING_TEST(a_write_that_fails_leaves_the_old_file),
        RECORDING_TEST(a_file_is_replaced_but_a_link_or_a_pipe_stays),
        RECORDING_TEST(a_peak_that_is_gone_by_the_end_is_pointed_out),
        RECORDING_TEST(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
