/* Against the JDK's own tool, and on what the installed JVM records. */
#include "tests/support/harness.h"

/* The small buffers raise the number of samples. */
#define JAVA "java -Xmx256m -XX:+UseSerialGC -XX:TLABSize=64k -XX:-ResizeTLAB"

static void record_leak(const char *options, const char *mode, const char *settings,
                        const char *file) {
    output_of("javac -d . $ROOT/tests/jvm/Leak.java && " JAVA " %s Leak %s %s %s", options, mode,
              settings, file);
}

/* The summary counts the format's own records too. */
static void assert_counts_agree(const char *file) {
    const char *wanted =
        output_of("jfr summary %s | awk '$1 ~ /\\./ && NF == 3 && $2 > 0 && "
                  "$1 !~ /^jdk.(Check[Pp]oint|Metadata)$/ { print $1, $2 }' | sort",
                  file);
    const char *tally = "sort | uniq -c | awk '{ print $2, $1 }' | sort";
    assert_contains(wanted, "jdk.OldObjectSample");
    assert_string_equal(
        output_of("$TENURE print %s | sed -n 's/^\\([^ ]*\\) {$/\\1/p' | %s", file, tally), wanted);
    assert_string_equal(
        output_of("$TENURE print --json %s | grep '^{\"type\"' | cut -d '\"' -f 4 | %s", file,
                  tally),
        wanted);
}

static void print_has_the_events_that_jfr_counts(void **state) {
    assert_counts_agree("$ROOT/tests/recordings/jdk17-multi.jfr");
    assert_counts_agree("$ROOT/tests/recordings/jdk25-exited.jfr");
}

/* With the options that the documents give, and so with events of a hundred types. */
static void a_fresh_recording_shows_its_leak(void **state) {
    record_leak("-XX:StartFlightRecording=filename=app.jfr,settings=profile,path-to-gc-roots=true",
                "multi", "$ROOT/tests/jvm/leak.jfc", "dumped.jfr");
    const char *files[] = {"app.jfr", "dumped.jfr"};
    for (size_t i = 0; i < COUNT(files); i++) {
        assert_counts_agree(files[i]);
        json_t *site = item_of(only_process_in(files[i]), "sites", 0);
        assert_string_equal(string_of(site, "site"), "Leak.leakEntry");
        assert_held(site, "global", "Leak.CACHE");
    }
    assert_true(number_of(only_process_in("app.jfr"), "pid") > 0);
}

static void a_recording_without_samples_says_how_to_get_them(void **state) {
    output_of("sed s/jdk.OldObjectSample/jdk.ThreadEnd/ $ROOT/tests/jvm/leak.jfc > other.jfc");
    record_leak("", "single", "other.jfc", "none.jfr");
    assert_refused(run("$TENURE report none.jfr"), 3, "path-to-gc-roots=true");
    assert_refused(run("$TENURE top none.jfr"), 3, "no old-object samples");

    /* A later chunk without a dump does not mean that all was freed. */
    output_of("cat $ROOT/tests/recordings/jdk25-exited.jfr none.jfr > joined.jfr");
    assert_int_equal(number_of(only_process_in("joined.jfr"), "live_samples"), 180);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(print_has_the_events_that_jfr_counts),
        TEST(a_fresh_recording_shows_its_leak),
        TEST(a_recording_without_samples_says_how_to_get_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
