/* What runtimes allocate for generated code, with the flags that the report asks for. */
#include "tests/real/both_forms.h"

/* The program prints its pid. Its map is deleted, so the names must be in the recording. */
static const char *report_of(const char *command) {
    return output_of("rm -rf recording; pid=$($TENURE run --no-report --interval 64k -o recording "
                     "-- %s) && rm -f /tmp/perf-$pid.map && $TENURE report recording",
                     command);
}

static void nodes_buffers_show_their_function(void **state) {
    const char *flags = "--perf-basic-prof --interpreted-frames-native-stack";
    assert_contains(report_of("node " PROGRAMS "buffers.cjs"), text("run node with %s", flags));
    const char *report = report_of(text("node %s " PROGRAMS "buffers.cjs", flags));
    assert_contains(report, "keepBuffer  buffers.cjs:2");
    assert_lacks(report, "without names");
    assert_lacks(report, "← Builtins_");
    assert_near(number_of(site_in(only_process_in("recording"), "keepBuffer"), "peak_bytes"),
                2000 * 16384, 0.25);
}

/* The last two options compile the method early, at less cost than -Xcomp. */
static void javas_deflaters_show_their_method(void **state) {
    const char *flags =
        "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer";
    output_of("javac -J-XX:TieredStopAtLevel=1 -d . " PROGRAMS "Deflaters.java");
    assert_contains(report_of("java Deflaters"), text("run java with %s", flags));
    assert_contains(report_of(text("java %s -Xint Deflaters", flags)), "so add -Xcomp");
    report_of(text("java %s -Xbatch -XX:TieredStopAtLevel=1 Deflaters", flags));
    json_t *site = site_in(only_process_in("recording"), "Deflaters.keepDeflater");
    assert_between(number_of(site, "peak_bytes"), 200 * 256e3, 600 * 300e3);
}

static void a_stack_that_ends_at_cgo_says_so(void **state) {
    output_of("GOCACHE=$PWD/cache GOPATH=$PWD/go /usr/bin/go build " PROGRAMS "strings.go");
    assert_contains(run("$TENURE run -o recording -- ./strings").err, "its stack ends at cgo");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nodes_buffers_show_their_function),
        TEST(javas_deflaters_show_their_method),
        TEST(a_stack_that_ends_at_cgo_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
