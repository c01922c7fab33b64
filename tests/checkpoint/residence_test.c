/* Where the resident memory is, in preloaded programs. */
#include <math.h>
#include <string.h>

#include "base/phrases.h"
#include "tests/support/harness.h"

#define FOOTPRINTS "$ROOT/tests/programs/footprints "
#define MIB 1048576.0

static const char *printed;

static json_t *record(const char *command) {
    outcome result =
        run(DRIVEN "$TENURE run -o recording --seed 1 --rotate 50ms --no-paths %s", command);
    assert_int_equal(result.status, 0);
    printed = result.err;
    return process_in(report_on("recording"), 0);
}

static double part_of(json_t *process, const char *part) {
    return number_of(json_object_get(process, "resident"), text("%s_bytes", part));
}

static void assert_parts_add_up(json_t *process) {
    const char *parts[] = {"live",  "inherited", "free_in_allocator", "mappings", "thread_stacks",
                           "files", "other"};
    double sum = 0;
    for (size_t i = 0; i < COUNT(parts); i++) {
        sum += part_of(process, parts[i]);
    }
    assert_near(sum, number_of(process, "resident_bytes"), 1e-5);
    assert_int_equal(number_of(process, "dropped_samples"), 0);
}

static json_t *growing_site_in(json_t *process, const char *heap) {
    json_t *found = NULL;
    for (size_t i = size_of(process, "sites"); i-- > 0;) {
        json_t *site = item_of(process, "sites", i);
        bool is_it = strcmp(string_of(site, "verdict"), "growing") == 0 &&
                     strcmp(string_of(site, "heap"), heap) == 0;
        found = is_it ? site : found;
    }
    return found;
}

static void assert_grows(json_t *process, const char *heap, const char *name, double bytes) {
    json_t *site = growing_site_in(process, heap);
    assert_non_null(site);
    assert_string_equal(string_of(site, "site"), name);
    assert_near(number_of(site, "live_bytes"), bytes, 0.02);
    assert_parts_add_up(process);
    assert_lacks(printed, "What grows");
}

static void assert_part_grows(json_t *process, const char *part, const char *words) {
    assert_string_equal(string_of(json_object_get(process, "resident"), "growing_part"), part);
    double rate = number_of(json_object_get(process, "resident"), "growth_bytes_per_s");
    assert_contains(printed, text(" growing %s/s", bytes_phrase(rate).text));
    assert_lacks(printed, "no site is growing");
    assert_non_null(string_of(json_object_get(process, "resident"), "cause"));
    assert_contains(printed, words);
    assert_parts_add_up(process);
}

static void leaked_mappings_grow_by_what_was_touched(void **state) {
    json_t *process = record(FOOTPRINTS "leak_mappings");
    assert_grows(process, "mmap", "map_and_forget", 25 * MIB);
    assert_near(part_of(process, "mappings"), 25 * MIB, 0.02);
    assert_true(number_of(process, "live_bytes") < MIB);
}

static void a_reservation_grows_as_it_is_touched(void **state) {
    assert_grows(record(FOOTPRINTS "fill_reservation"), "mmap", "reserve", 25 * MIB);
    assert_contains(printed, "of 8.6 GB of address space");
}

static void unjoined_threads_grow_and_others_do_not(void **state) {
    json_t *process = record(FOOTPRINTS "leak_threads");
    json_t *site = growing_site_in(process, "thread-stack");
    assert_non_null(site);
    assert_string_equal(string_of(site, "site"), "start_and_forget");
    assert_near(number_of(site, "live_objects"), 200, 0.1);
    assert_contains(printed, "until it is joined or detached");
    for (size_t i = 0; i < size_of(process, "sites"); i++) {
        site = item_of(process, "sites", i);
        assert_true(strcmp(string_of(site, "site"), "start_and_join") != 0 ||
                    strcmp(string_of(site, "heap"), "thread-stack") != 0 ||
                    number_of(site, "live_objects") < 30);
    }
}

static void fragmentation_is_told_from_a_leak(void **state) {
    assert_part_grows(record(FOOTPRINTS "fragment"), "free_in_allocator",
                      "fragmentation, not a leak");
}

static void what_cannot_be_seen_is_not_called_fragmentation(void **state) {
    assert_part_grows(record(FOOTPRINTS "map_unseen"), "other", "cannot see");
}

static void a_healthy_program_gets_no_explanation(void **state) {
    json_t *process = record(FOOTPRINTS "stay_healthy");
    assert_string_equal(string_of(json_object_get(process, "resident"), "verdict"), "steady");
    assert_contains(printed, "no site is growing\n\n");
}

static void a_list_that_grows_in_python_is_in_its_mapped_pools(void **state) {
    json_t *process =
        record("--no-python /usr/bin/python3 -c 'import os, time\nkept = []\nfor i in range(200):\n"
               "  kept.extend(str(j) * 3 for j in range(5000)); time.sleep(0.008)\nos._exit(0)'");
    assert_non_null(growing_site_in(process, "mmap"));
    assert_between(part_of(process, "mappings"), 60e6, 85e6); /* a million strings of 64 bytes */
    assert_contains(printed, "PYTHONMALLOC=malloc");
    assert_lacks(printed, "What grows");
}

static void mappings_are_cut_replaced_and_moved(void **state) {
    json_t *process = record(FOOTPRINTS "cut_mappings");
    const struct {
        const char *site;
        int mib;
    } sizes[] = {{"with_holes", 5}, {"committed", 1}, {"before_remap", 0},
                 {"remapped", 4},   {"reserve", 6},   {"of_a_file", 0}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        json_t *site = site_or_null(process, sizes[i].site);
        double bytes = site ? number_of(site, "live_bytes") : 0;
        /* A huge page can round what was moved up. */
        assert_between(bytes, sizes[i].mib * MIB,
                       (sizes[i].mib + (sizes[i].mib == 4 ? 2 : 0)) * MIB);
    }
    assert_true(part_of(process, "files") > 8 * MIB);
    assert_true(number_of(process, "allocated_bytes") < MIB);
}

/* Each of 128 probes finds about all or nothing, so the estimate's deviation is 1/sqrt(128) of the
 * truth. Their places follow from the mapping's fixed address. */
static void probes_do_not_fall_in_step_with_a_layout(void **state) {
    assert_near(part_of(record(FOOTPRINTS "striped"), "mappings"), 512 * MIB, 2 / sqrt(128));
}

static void pages_that_the_kernel_does_not_count_are_not_resident(void **state) {
    json_t *process = record(FOOTPRINTS "touched_by_others");
    assert_true(number_of(site_in(process, "reserve"), "live_bytes") < 4 * MIB);
    assert_int_equal(number_of(site_in(process, "touched_by_others"), "live_bytes"), 0);
}

static void a_thread_may_free_its_own_id_at_once(void **state) {
    assert_parts_add_up(record(FOOTPRINTS "free_own_id"));
}

static void free_memory_is_found_in_a_thread_s_arena(void **state) {
    json_t *process = record(FOOTPRINTS "half_free");
    assert_near(part_of(process, "live"), 20e6, 0.1);
    assert_near(part_of(process, "free_in_allocator"), 20e6, 0.15);
}

static void what_backs_another_allocator_is_not_counted_twice(void **state) {
    json_t *process =
        record("env LD_PRELOAD=$ROOT/dist/lib/libtenure_preload.so:libjemalloc.so.2 " FOOTPRINTS
               "inherit");
    process = process_in(report_on("recording"), 1);
    assert_near(part_of(process, "live"), 40e6, 0.1);
    assert_true(part_of(process, "mappings") < MIB);
    assert_true(part_of(process, "other") < 8 * MIB);
    assert_near(part_of(process_in(report_on("recording"), 2), "inherited"), 40e6, 0.1);
    assert_parts_add_up(process);
}

static void untouched_and_inherited_memory_are_neither_resident_nor_free(void **state) {
    assert_true(part_of(record(FOOTPRINTS "untouched_block"), "live") < 4 * MIB);
    assert_contains(printed, "MB more is live but not resident");
    output_of("rm -r recording");
    record(FOOTPRINTS "inherit");
    json_t *child = process_in(report_on("recording"), 1);
    assert_near(part_of(child, "inherited"), 40e6, 0.1);
    assert_true(part_of(child, "free_in_allocator") < 4 * MIB);
}

/* Runs the program with a folder of its own in place of one of the kernel's. */
static json_t *record_with_mount(const char *place, const char *way) {
    if (run("unshare -Urm mount --bind . %s", place).status != 0) {
        skip();
    }
    output_of(
        "rm -rf recording; mkdir -p fake; unshare -Urm sh -c \"mount --bind fake %s && "
        "exec env TENURE_OPTIONS=directory=recording,rotate=50ms LD_LIBRARY_PATH=$ROOT/dist/lib "
        "LD_PRELOAD=libtenure_preload.so:$ROOT/tests/support/driven_clock.so " FOOTPRINTS "%s\"",
        place, way);
    printed = output_of("$TENURE report recording");
    return only_process_in("recording");
}

static void with_a_limit_it_says_when_that_is_reached(void **state) {
    output_of("mkdir -p fake/memory && cd fake && echo 900000000 | tee memory.max "
              "memory/memory.limit_in_bytes && "
              "echo 400000000 | tee memory.current memory/memory.usage_in_bytes && "
              "printf 'inactive_file 100000000\\ntotal_inactive_file 100000000\\n' | tee "
              "memory.stat memory/memory.stat");
    json_t *process = record_with_mount("/sys/fs/cgroup", "leak_mappings");
    double rate = number_of(json_object_get(process, "resident"), "growth_bytes_per_s");
    assert_near(number_of(json_object_get(process, "cgroup"), "seconds_to_limit"), 600e6 / rate,
                0.001);
    assert_contains(printed, "its limit of 900 MB in ");

    output_of("rm fake/memory.current fake/memory/memory.usage_in_bytes");
    assert_true(
        json_is_null(json_object_get(record_with_mount("/sys/fs/cgroup", "half_free"), "cgroup")));
}

static void without_proc_the_figures_are_unknown_and_not_zero(void **state) {
    json_t *process = record_with_mount("/proc", "cut_mappings");
    assert_true(json_is_null(json_object_get(process, "resident_bytes")));
    assert_true(json_is_null(json_object_get(json_object_get(process, "resident"), "files_bytes")));
    assert_contains(printed, "resident unknown");
    json_t *snapshot =
        item_of(parse_json(output_of("$TENURE usage --json recording")), "snapshots", 0);
    assert_true(json_is_null(json_object_get(snapshot, "resident_bytes")));
    assert_true(json_is_number(json_object_get(snapshot, "user_s")));
    assert_contains(output_of("$TENURE usage recording"), "virtual: unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(leaked_mappings_grow_by_what_was_touched),
        TEST(a_reservation_grows_as_it_is_touched),
        TEST(unjoined_threads_grow_and_others_do_not),
        TEST(fragmentation_is_told_from_a_leak),
        TEST(what_cannot_be_seen_is_not_called_fragmentation),
        TEST(a_healthy_program_gets_no_explanation),
        TEST(a_list_that_grows_in_python_is_in_its_mapped_pools),
        TEST(mappings_are_cut_replaced_and_moved),
        TEST(probes_do_not_fall_in_step_with_a_layout),
        TEST(pages_that_the_kernel_does_not_count_are_not_resident),
        TEST(a_thread_may_free_its_own_id_at_once),
        TEST(free_memory_is_found_in_a_thread_s_arena),
        TEST(what_backs_another_allocator_is_not_counted_twice),
        TEST(untouched_and_inherited_memory_are_neither_resident_nor_free),
        TEST(with_a_limit_it_says_when_that_is_reached),
        TEST(without_proc_the_figures_are_unknown_and_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
