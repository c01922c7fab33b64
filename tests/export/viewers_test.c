/* Go's pprof and the JDK's jfr read the exports, and arrive at the figures of `tenure top`. */
#include <stdlib.h>
#include <string.h>

#include "tests/export/samples.h"

#define EXPORT "$TENURE export recording --format "
#define PPROF "HOME=$PWD go tool pprof "

static void pprof_has_top_s_flat_and_cumulative_amounts(void **state) {
    record_variety();
    for (const char *const *options = selections; *options; options++) {
        const char *table =
            output_of(EXPORT "pprof -o profile %s && " PPROF "-top -nodefraction=0 -unit=%s "
                             "profile | sed 's/ (.*inline)$//' | tee table",
                      *options, strstr(*options, "wait") ? "ns" : "B");
        assert_agrees(strtod(strstr(table, "% of ") + strlen("% of "), NULL), top_total(*options));
        json_t *functions = top_functions(*options);
        for (size_t i = 0; i < json_array_size(functions); i++) {
            json_t *function = json_array_get(functions, i);
            char *rest = NULL;
            double flat = strtod(output_of("awk '$6 == \"%s\" { print $1, $4 }' table | tr -d Bns",
                                           string_of(function, "function")),
                                 &rest);
            assert_agrees(flat, top_amount(function, "exclusive", *options));
            assert_agrees(strtod(rest, NULL), top_amount(function, "inclusive", *options));
        }
    }
}

static void pprof_has_types_lines_mappings_and_labels(void **state) {
    record_variety();
    const char *raw = output_of(EXPORT "pprof -o profile && " PPROF "-raw profile");
    assert_contains(raw, "alloc_objects/count alloc_space/bytes inuse_objects/count "
                         "inuse_space/bytes[dflt]\n");
    assert_contains(raw, "heap:[pool]");
    assert_contains(raw, "thread:[worker] type:[Page]");
    assert_contains(raw, "inlined_site tests/export/samples.c:");
    assert_contains(raw, output_of("readelf -n $ROOT/tests/export/viewers_test | "
                                   "awk '/Build ID/ { printf \"%%s\", $3 }'"));
    const char *table = output_of(PPROF "-top -sample_index=inuse_objects profile");
    assert_contains(table, "inlined_site (inline)");
    double objects = 0;
    json_t *process = only_process_in("recording");
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        objects += number_of(item_of(process, "sites", i), "live_objects");
    }
    assert_agrees(strtod(strstr(table, "% of ") + strlen("% of "), NULL), objects);
    assert_contains(output_of(EXPORT "pprof --by wait -o profile && " PPROF "-raw profile"),
                    "contentions/count delay/nanoseconds[dflt]\n");
    assert_lacks(output_of(EXPORT "pprof --min-age 0.000001s -o profile && " PPROF "-raw profile"),
                 "alloc_space");
}

static json_t *jfr_events(const char *type) {
    return json_object_get(parse_json(output_of("jfr print --json --events %s joined.jfr", type)),
                           "recording");
}

static double sum_of_events(const char *type, const char *field) {
    json_t *printed = jfr_events(type);
    double sum = 0;
    for (size_t i = 0; i < size_of(printed, "events"); i++) {
        sum += number_of(json_object_get(item_of(printed, "events", i), "values"), field);
    }
    return sum;
}

static void jfr_reads_the_chunks_and_the_events_for_flame_graphs(void **state) {
    record_variety();
    output_of(EXPORT "jfr -o joined.jfr && cat recording/*/*.jfr > plain.jfr");
    assert_contains(output_of("jfr summary joined.jfr"), "Chunks: 3\n");
    assert_string_equal(output_of("jfr print --events 'OldObjectSample,tenure.*Total' joined.jfr"),
                        output_of("jfr print --events 'OldObjectSample,tenure.*Total' plain.jfr"));
    assert_contains(output_of("jfr print joined.jfr"), "viewers_test.inlined_site() line: ");
    assert_agrees(sum_of_events("profiler.LiveObject", "allocationSize"), top_total(""));
    assert_agrees(sum_of_events("jdk.ObjectAllocationSample", "weight"),
                  top_total("--by allocated"));
}

static void odd_names_stay_text_in_both(void **state) {
    record_odd_names();
    const char *raw = output_of(EXPORT "pprof -o profile && " PPROF "-raw profile");
    assert_contains(raw, "thread:[" ODD_NAME_AS_TEXT "] type:[" ODD_NAME_AS_TEXT "]");
    assert_contains(output_of(PPROF "-top profile"), "100%  " ODD_NAME_AS_TEXT "\n");
    assert_lacks(raw, "\033");
    const char *printed = output_of(
        EXPORT "jfr -o joined.jfr && jfr -J-Dfile.encoding=UTF-8 -J-Dstdout.encoding=UTF-8 print "
               "--events LiveObject joined.jfr");
    assert_contains(printed, "." ODD_NAME_AS_TEXT "() line: 1");
    assert_contains(printed, "eventThread = \"" ODD_NAME_AS_TEXT "\"");
    assert_contains(printed, "objectClass = " ODD_NAME_AS_TEXT);
    assert_int_equal(sum_of_events("jdk.OldObjectSample", "objectSize"), 4096);
}

static void a_jvm_s_recording_is_only_copied(void **state) {
    output_of("java -XX:StartFlightRecording=filename=a.jfr -version && mv a.jfr recording");
    output_of(EXPORT "jfr -o - | cmp - recording");
    assert_refused(run(EXPORT "pprof -o out"), 3, "no weights");
    assert_refused(run(EXPORT "prometheus -o out"), 3, "no weights");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(pprof_has_top_s_flat_and_cumulative_amounts),
        RECORDING_TEST(pprof_has_types_lines_mappings_and_labels),
        RECORDING_TEST(jfr_reads_the_chunks_and_the_events_for_flame_graphs),
        RECORDING_TEST(odd_names_stay_text_in_both),
        TEST(a_jvm_s_recording_is_only_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
