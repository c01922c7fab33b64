/* A recording of each format version must open, whole. Each is of programs/every_event.c. */
#include "tests/support/harness.h"

#define FORMAT_1 "$ROOT/tests/recordings/format-1.jfr"

static json_t *json_of(const char *command, const char *recording) {
    return parse_json(output_of("$TENURE %s --json %s", command, recording));
}

static void assert_has_the_samples(json_t *process) {
    json_t *kept = site_in(process, "keep_small_blocks");
    assert_int_equal(number_of(kept, "live_bytes"), 1000);
    assert_int_equal(number_of(kept, "live_objects"), 10);
    assert_string_equal(string_of(item_of(kept, "stack", 0), "module"), "every_event");
    assert_held(kept, "global", "small_blocks");
    assert_int_equal(number_of(item_of(kept, "chain", 0), "count"), 10);

    json_t *lost = site_in(process, "lose_a_block");
    assert_int_equal(number_of(lost, "lost_bytes"), 300);
    assert_string_equal(string_of(item_of(lost, "threads", 0), "name"), "loser");
    assert_true(flag_of(item_of(lost, "threads", 0), "exited"));

    json_t *pair = site_in(process, "make_pair");
    assert_string_equal(string_of(pair, "type"), "Pair");
    assert_int_equal(number_of(item_of(pair, "stack", 0), "line"), 7);
    assert_int_equal(number_of(pair, "mean_collections_survived"), 1);
}

static void assert_is_whole(const char *recording) {
    json_t *process = only_process_in(recording);
    assert_string_equal(string_of(process, "end"), "exited");
    assert_true(number_of(process, "resident_bytes") > 0);
    assert_has_the_samples(process);

    json_t *locks = json_of("locks", recording);
    assert_string_equal(string_of(item_of(locks, "sites", 0), "site"), "wait_for_a_lock");
    assert_near(number_of(item_of(locks, "sites", 0), "wait_s"), 0.005, 1e-9);
    assert_string_equal(string_of(item_of(locks, "long_waits", 0), "thread"), "every_event");
    json_t *usage = json_of("usage", recording);
    assert_string_equal(string_of(item_of(usage, "snapshots", 0), "title"), "checkpoint");
    assert_string_equal(string_of(item_of(usage, "snapshots", 1), "title"), "done");
}

static void format_1_opens_whole(void **state) {
    assert_is_whole(FORMAT_1);
}

static void list_fields(const char *recording, const char *file) {
    output_of("$TENURE print --json %s | "
              "jq -r '.chunks[].events[] | .type + \" \" + (.values | keys[])' | sort -u >%s",
              recording, file);
}

static void today_s_recording_has_all_that_format_1_had(void **state) {
    install_in("prefix");
    output_of("cc -O2 -D_GNU_SOURCE $ROOT/tests/programs/every_event.c -o every_event "
              "$(pkg-config --cflags --libs tenure) && "
              "prefix/bin/tenure run -o today --interval 1 --locks --rotate 1h ./every_event");
    assert_is_whole("today");
    list_fields(FORMAT_1, "old");
    list_fields("today", "new");
    assert_contains(output_of("cat old"), "tenure.Thinning interval\n");
    assert_string_equal(output_of("comm -23 old new"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(format_1_opens_whole),
        TEST(today_s_recording_has_all_that_format_1_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
