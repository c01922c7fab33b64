/* The reader's public interface, on good, damaged and foreign files. */
#include <stdio.h>
#include <string.h>
#include <tenure_reader.h>

#include "base/chance.h"
#include "decoder/cursor.h"
#include "format/checksum.h"
#include "tests/support/recording.h"
#include "writer/encode.h"

static uint8_t chunk[1 << 16];
static size_t chunk_size;

static void record_small_chunk(void) {
    allocate_by_route(start_recording((tenure_options){0}), object_number(0), 100, 0, 1);
    tenure_stop();
    output_of("cp recording/*/*.jfr good.jfr");
    FILE *file = fopen("good.jfr", "rb");
    chunk_size = fread(chunk, 1, sizeof chunk, file);
    fclose(file);
}

static tenure_reader *open_bytes(const uint8_t *bytes, size_t size) {
    remove("bytes.jfr");
    FILE *file = fopen("bytes.jfr", "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
    return tenure_reader_open("bytes.jfr");
}

static void assert_unreadable(tenure_reader *reader) {
    assert_null(tenure_reader_process(reader, 0));
    assert_contains(tenure_reader_problem(reader, 0), "bytes.jfr");
    tenure_reader_close(reader);
}

static void varints_come_back_at_every_length(void **state) {
    for (int bits = 0; bits < 64; bits++) {
        const uint64_t values[] = {UINT64_C(1) << bits, UINT64_MAX >> bits};
        for (size_t i = 0; i < COUNT(values); i++) {
            uint8_t bytes[JFR_LONGEST_VARINT];
            cursor in = {bytes, (size_t)(encode_varint(bytes, values[i]) - bytes), false};
            assert_int_equal(cursor_varint(&in), values[i]);
            assert_true(in.left == 0 && !in.failed);
        }
    }
}

static void every_flipped_byte_and_every_cut_is_noticed(void **state) {
    record_small_chunk();
    for (size_t at = 0; at < chunk_size; at++) {
        chunk[at] ^= 1 << at % 8;
        assert_unreadable(open_bytes(chunk, chunk_size));
        chunk[at] ^= 1 << at % 8;
        assert_unreadable(open_bytes(chunk, at));
    }
}

static void assert_reads(const char *path, size_t chunks, const char *problem) {
    tenure_reader *reader = tenure_reader_open(path);
    const tenure_process *process = tenure_reader_process(reader, 0);
    assert_int_equal(process ? process->chunk_count : 0, chunks);
    for (size_t i = 0; i < chunks; i++) {
        tenure_chunk *opened = tenure_chunk_open(reader, tenure_process_chunk(process, i));
        assert_int_equal(tenure_chunk_sample(opened, 0)->size, 100);
        tenure_chunk_close(opened);
    }
    const char *first = tenure_reader_problem(reader, 0);
    assert_contains(first ? first : "none", problem);
    tenure_reader_close(reader);
}

static void gzipped_chunks_are_read_and_other_packings_named(void **state) {
    allocate_by_route(start_recording((tenure_options){0}), object_number(0), 100, 0, 1);
    assert_int_equal(tenure_rotate(), TENURE_OK);
    tenure_stop();
    output_of(
        "gzip -c recording/*/*.jfr > joined && head -c -40 joined > cut && "
        "{ head -c -8 joined; echo 1234567; } > wrong && gzip $(ls recording/*/*.jfr | head -1)");
    assert_reads("recording", 2, "none");
    assert_reads("joined", 2, "none");
    assert_reads("cut", 1, "the chunk at byte");
    assert_reads("wrong", 0, "wrong is damaged: gzip cannot unpack it");
    output_of("f=$(ls recording/*/*.jfr) && mv $f $f.zst");
    assert_reads("recording", 1, ".jfr.zst is compressed, and only gzip is read");
}

static size_t count_values(tenure_value value, int depth) {
    size_t count = 1;
    for (tenure_value child; depth < 6 && tenure_value_next(&value, &child);) {
        count += count_values(child, depth + 1);
    }
    return count;
}

/* The sanitizers are this test's main assertions. */
static void nonsense_with_a_right_checksum_is_read_within_bounds(void **state) {
    static uint8_t changed[sizeof chunk];
    record_small_chunk();
    uint64_t random = 1;
    int opened = 0;
    for (int trial = 0; trial < 3000; trial++) {
        size_t checksum_at = chunk_size - JFR_LONGEST_VARINT;
        memcpy(changed, chunk, chunk_size);
        for (int i = 0; i <= trial % 3; i++) {
            changed[random_next(&random) % checksum_at] = (uint8_t)random_next(&random);
        }
        uint64_t body = XXH3_64bits(changed + JFR_HEADER_SIZE, checksum_at - JFR_HEADER_SIZE);
        encode_padded_varint(changed + checksum_at, chunk_checksum(changed, body),
                             JFR_LONGEST_VARINT);
        tenure_reader *reader = open_bytes(changed, chunk_size);
        const tenure_process *process = tenure_reader_process(reader, 0);
        tenure_chunk *open =
            process ? tenure_chunk_open(reader, tenure_process_chunk(process, 0)) : NULL;
        assert_true(open ? count_values(tenure_chunk_events(open), 0) > 0
                         : tenure_reader_problem(reader, 0) != NULL);
        opened += open != NULL;
        tenure_chunk_close(open);
        tenure_reader_close(reader);
    }
    assert_between(opened, 300, 2700);
}

static void good_chunks_are_read_around_a_cut_one(void **state) {
    start_recording((tenure_options){0});
    tenure_rotate();
    tenure_rotate();
    tenure_stop();
    output_of("set -- recording/*/*; { cat $1; head -c 1000 $2; cat $3; } > joined.jfr");
    json_t *report = report_on("joined.jfr");
    assert_int_equal(number_of(process_in(report, 0), "chunks"), 2);
    assert_string_equal(string_of(process_in(report, 0), "end"), "exited");
    assert_int_equal(size_of(report, "warnings"), 1);
    assert_contains(json_string_value(item_of(report, "warnings", 0)), "the chunk at byte");

    /* Chunks that are there twice count once. */
    assert_int_equal(number_of(only_process_in("."), "chunks"), 3);
}

static void a_chunk_that_vanishes_is_a_problem_and_no_crash(void **state) {
    record_small_chunk();
    tenure_reader *reader = tenure_reader_open("good.jfr");
    remove("good.jfr");
    assert_null(
        tenure_chunk_open(reader, tenure_process_chunk(tenure_reader_process(reader, 0), 0)));
    assert_contains(tenure_reader_problem(reader, 0), "good.jfr cannot be read");
    tenure_reader_close(reader);
}

static const char *top_function(const tenure_value *event) {
    tenure_value trace = tenure_value_field(event, "stackTrace");
    tenure_value frames = tenure_value_field(&trace, "frames");
    tenure_value frame = {0};
    tenure_value_next(&frames, &frame);
    tenure_value method = tenure_value_field(&frame, "method");
    return tenure_value_field(&method, "name").string;
}

static void check_jvm_file(const char *name, size_t chunks, size_t samples, size_t from_leak) {
    tenure_reader *reader = tenure_reader_open(project_file(text("tests/recordings/%s", name)));
    const tenure_process *process = tenure_reader_process(reader, 0);
    assert_false(process->is_tenure);
    assert_int_equal(process->chunk_count, chunks);
    for (size_t i = 0; i < chunks; i++) {
        tenure_chunk *open = tenure_chunk_open(reader, tenure_process_chunk(process, i));
        tenure_value events = tenure_chunk_events(open);
        for (tenure_value event; tenure_value_next(&events, &event);) {
            if (strcmp(event.type, "jdk.OldObjectSample") == 0) {
                samples--;
                from_leak -= strcmp(top_function(&event), "leakEntry") == 0;
            }
        }
        tenure_chunk_close(open);
    }
    assert_true(samples == 0 && from_leak == 0);
    assert_null(tenure_reader_problem(reader, 0));
    tenure_reader_close(reader);
}

static void a_jvm_s_events_are_read_by_their_own_metadata(void **state) {
    check_jvm_file("jdk17-multi.jfr", 3, 405, 405);
    check_jvm_file("jdk25-exited.jfr", 1, 180, 179);
}

#define ODD_NAME "a\"b\\c;\033[31m\n\xff\xc2\x9bé"

static void walk_odd_names(void *context, tenure_stack *stack) {
    tenure_stack_push(stack, "function " ODD_NAME, "file " ODD_NAME, 7);
    tenure_stack_set_fiber(stack, 1, ODD_NAME);
}

static void print_keeps_odd_names_as_text(void **state) {
    start_recording((tenure_options){.interval = 1});
    tenure_heap *heap = OPEN_HEAP("toy", .walk_stack = walk_odd_names);
    for (size_t i = 0; i < 2; i++) { /* the second has the text that was kept of the first */
        tenure_alloc(heap, object_number(i), 8);
        tenure_set_type(heap, object_number(i), "type " ODD_NAME);
    }
    tenure_stop();
    const char *shown = output_of("$TENURE print recording");
    const char *escaped = "a\"b\\c;\\x1b[31m\\x0a\ufffd\\xc2\\x9bé";
    assert_int_equal(count_of(shown, text("eventThread = %s (id", escaped)), 2);
    assert_true(count_of(shown, text("function %s in file %s, line 7\n", escaped, escaped)) >= 2);
    assert_true(count_of(shown, text("type = type %s\n", escaped)) >= 2);
    assert_null(strpbrk(shown, "\033\xff\x9b"));

    shown = output_of("$TENURE print --json recording");
    assert_null(strpbrk(shown, "\033\xff\x9b"));
    for (size_t i = 0; i < 2; i++) {
        json_t *event = item_of(item_of(parse_json(shown), "chunks", 0), "events", i);
        json_t *thread = json_object_get(json_object_get(event, "values"), "eventThread");
        assert_string_equal(string_of(thread, "osName"), "a\"b\\c;\033[31m\n\ufffd\xc2\x9bé");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(varints_come_back_at_every_length),
        RECORDING_TEST(gzipped_chunks_are_read_and_other_packings_named),
        RECORDING_TEST(every_flipped_byte_and_every_cut_is_noticed),
        RECORDING_TEST(nonsense_with_a_right_checksum_is_read_within_bounds),
        RECORDING_TEST(good_chunks_are_read_around_a_cut_one),
        RECORDING_TEST(a_chunk_that_vanishes_is_a_problem_and_no_crash),
        TEST(a_jvm_s_events_are_read_by_their_own_metadata),
        RECORDING_TEST(print_keeps_odd_names_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
