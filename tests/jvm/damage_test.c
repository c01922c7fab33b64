/* A JVM's chunk has no checksum, so whatever is changed in it reaches the decoder. */
#include <stdio.h>
#include <tenure_reader.h>

#include "base/chance.h"
#include "decoder/raw_chunk.h"
#include "tests/support/harness.h"
#include "writer/encode.h"

static uint8_t bytes[1 << 18];
static size_t size;
static metadata_cache cache;
static raw_chunk raw;

static int read_recording(void **state) {
    int status = enter_scratch_folder(state);
    FILE *file = fopen(project_file("tests/recordings/jdk25-exited.jfr"), "rb");
    size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    cache = (metadata_cache){0};
    return status || raw_chunk_read(&raw, bytes, size, &cache) || raw_chunk_index_constants(&raw);
}

static int free_recording(void **state) {
    raw_chunk_free(&raw);
    metadata_cache_free(&cache);
    return leave_scratch_folder(state);
}

#define DAMAGE_TEST(name) cmocka_unit_test_setup_teardown(name, read_recording, free_recording)

static void save(const uint8_t *changed) {
    remove("changed.jfr");
    FILE *file = fopen("changed.jfr", "wb");
    fwrite(changed, 1, size, file);
    fclose(file);
}

/* Of a struct whose fields up to that one are all varints. */
static void save_with_field(cursor fields, int index, uint64_t value) {
    for (; index > 0; index--) {
        cursor_varint(&fields);
    }
    cursor after = fields;
    cursor_varint(&after);
    encode_padded_varint(bytes + (fields.next - bytes), value, (int)(after.next - fields.next));
    assert_int_equal(cursor_varint(&fields), value);
    save(bytes);
}

static cursor first_held_sample(sample_record *sample) {
    cursor events = raw_chunk_events(&raw);
    raw_event event = {0};
    *sample = (sample_record){0};
    while (!sample->root && raw_chunk_next_event(&raw, &events, &event)) {
        if (event.type && event.type->known_as == EVENT_SAMPLE) {
            raw_chunk_read_record(&raw, &(cursor){event.fields.next, event.fields.left, false},
                                  event.type, sample);
        }
    }
    assert_true(sample->root);
    return event.fields;
}

static void only_the_latest_group_in_a_chunk_counts(void **state) {
    sample_record sample;
    cursor fields = first_held_sample(&sample);
    save_with_field(fields, 0, sample.time + 1);
    json_t *process = only_process_in("changed.jfr");
    assert_int_equal(number_of(process, "live_samples"), 1);
    assert_int_equal(number_of(site_in(process, "Leak.leakEntry"), "unweighted_samples"), 1);
}

static uint64_t referrer_of(uint64_t key) {
    object_record object = {0};
    assert_true(raw_chunk_read_constant(&raw, TYPE_OLD_OBJECT, key, &object));
    return object.referrer;
}

/* The array that holds all the samples is made to hold itself. */
static void a_path_that_loops_is_no_path(void **state) {
    sample_record sample;
    first_held_sample(&sample);
    reference_record in_array = {0};
    assert_true(
        raw_chunk_read_constant(&raw, TYPE_REFERENCE, referrer_of(sample.object), &in_array));
    cursor to_array;
    assert_true(raw_chunk_find_constant(&raw, raw.types.known[TYPE_REFERENCE],
                                        referrer_of(in_array.holder), &to_array));
    save_with_field(to_array, 2, in_array.holder);
    json_t *site = site_in(only_process_in("changed.jfr"), "Leak.leakEntry");
    assert_int_equal(number_of(site, "unweighted_samples"), 179);
    assert_string_equal(string_of(site, "reach"), "unknown");
    assert_string_equal(output_of("$TENURE print changed.jfr | grep -c '^jdk.OldObjectSample'"),
                        "180\n");
    assert_string_equal(output_of("$TENURE print --json changed.jfr | tail -1"),
                        "],\"warnings\":[]}\n");
}

static void check_samples(const tenure_chunk *chunk, const tenure_chunk_info *info) {
    size_t count = 0;
    for (const tenure_sample *sample; (sample = tenure_chunk_sample(chunk, count)); count++) {
        size_t links = 0;
        for (const tenure_link *link = sample->link; link; link = link->holder->link) {
            assert_true(++links < 1000);
        }
        for (size_t i = 0; i < sample->trace->depth; i++) {
            assert_contains(tenure_trace_frame(sample->trace, i)->function->symbol, ".");
        }
    }
    assert_int_equal(count, info->live_samples);
}

static void nonsense_is_read_within_bounds(void **state) {
    static uint8_t changed[sizeof bytes];
    uint64_t random = 1;
    int opened = 0;
    for (int trial = 0; trial < 500; trial++) {
        memcpy(changed, bytes, size);
        for (int i = 0; i <= trial % 8; i++) {
            changed[random_next(&random) % size] ^= 1 << random_next(&random) % 7;
        }
        save(changed);
        tenure_reader *reader = tenure_reader_open("changed.jfr");
        const tenure_process *process = tenure_reader_process(reader, 0);
        const tenure_chunk_info *info = process ? tenure_process_chunk(process, 0) : NULL;
        tenure_chunk *chunk = info ? tenure_chunk_open(reader, info) : NULL;
        if (chunk) {
            check_samples(chunk, info);
        } else {
            assert_non_null(tenure_reader_problem(reader, 0));
        }
        opened += chunk != NULL;
        tenure_chunk_close(chunk);
        tenure_reader_close(reader);
    }
    assert_between(opened, 50, 490);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DAMAGE_TEST(only_the_latest_group_in_a_chunk_counts),
        DAMAGE_TEST(a_path_that_loops_is_no_path),
        DAMAGE_TEST(nonsense_is_read_within_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
