/* Under an inherited seccomp filter, and on kernels that lack a system call or a line of /proc. */
#include <sys/syscall.h>

#include "tests/support/harness.h"

#define HARDENED "$ROOT/tests/programs/hardened "
#define FOOTPRINTS "$ROOT/tests/programs/footprints "

/* The production form, which keeps the launcher's process id. */
#define PRELOADED DRIVEN "$TENURE run --no-report -o recording --seed 1 --rotate 50ms "

static const double mib = 1 << 20;

static const char *recorded_by(const char *launcher, const char *command) {
    if (run("%s true", launcher).status != 0) {
        skip();
    }
    output_of("%s %s", launcher, command);
    return output_of("$TENURE report recording 2>&1");
}

/* A launcher under which one of the main thread's files in /proc holds what `filter` makes of the
 * status file. */
static const char *with_proc_file(const char *name, const char *filter) {
    return text("unshare -Urm sh -c '%s /proc/$$/status >fake; "
                "mount --bind fake /proc/$$/task/$$/%s && exec \"$@\"' sh",
                filter, name);
}

static json_t *resident_part(const char *name) {
    return json_object_get(json_object_get(only_process_in("recording"), "resident"), name);
}

static void a_filter_that_kills_for_mincore_changes_nothing(void **state) {
    const char *report =
        recorded_by(text(HARDENED "kill=%d", SYS_mincore), PRELOADED FOOTPRINTS "fill_reservation");
    json_t *site = site_in(only_process_in("recording"), "reserve");
    assert_string_equal(string_of(site, "verdict"), "growing");
    assert_near(number_of(site, "live_bytes"), 25 * mib, 0.02);
    assert_lacks(report, "warning");
}

static void a_filter_is_assumed_where_proc_does_not_tell(void **state) {
    recorded_by(text(HARDENED "kill=%d kill=%d %s", SYS_mincore, SYS_close_range,
                     with_proc_file("status", "grep -v ^Seccomp")),
                PRELOADED FOOTPRINTS "fill_reservation");
    assert_non_null(site_in(process_in(report_on("recording"), 0), "reserve"));
}

/* The host fails if the background thread holds one of its descriptors even briefly. */
static void without_close_range_the_thread_still_has_its_own_descriptors(void **state) {
    recorded_by(text(HARDENED "lack=%d", SYS_close_range),
                "env HOST_TIMEOUT=90 $TENURE run --no-report -o recording --rotate 5ms "
                "--background always -- $ROOT/tests/hosts/lowest_fd");
    assert_true(number_of(only_process_in("recording"), "chunks") > 2);
}

static void without_the_parts_of_resident_memory_none_is_blamed(void **state) {
    recorded_by(with_proc_file("status", "grep -v ^Rss"), PRELOADED FOOTPRINTS "cut_mappings");
    assert_true(json_is_null(resident_part("files_bytes")));
    assert_near(number_of(site_in(only_process_in("recording"), "with_holes"), "live_bytes"),
                5 * mib, 0.01);
}

static const char *recorded_without_page_counts(const char *way) {
    return recorded_by(text(HARDENED "kill=%d %s", SYS_mincore, with_proc_file("pagemap", "true")),
                       text(PRELOADED FOOTPRINTS "%s", way));
}

static void without_page_counts_a_mapping_is_said_to_count_in_full(void **state) {
    assert_contains(recorded_without_page_counts("fill_reservation"), "count in full");
}

static void without_page_counts_the_cause_of_growth_is_unknown(void **state) {
    assert_contains(recorded_without_page_counts("fragment"), "of unknown kind");
    assert_string_equal(json_string_value(resident_part("cause")), "unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_filter_that_kills_for_mincore_changes_nothing),
        TEST(a_filter_is_assumed_where_proc_does_not_tell),
        TEST(without_close_range_the_thread_still_has_its_own_descriptors),
        TEST(without_the_parts_of_resident_memory_none_is_blamed),
        TEST(without_page_counts_a_mapping_is_said_to_count_in_full),
        TEST(without_page_counts_the_cause_of_growth_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
