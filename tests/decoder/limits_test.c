/* Well-formed chunks that hold more than any recorder writes. */
#include <fcntl.h>
#include <unistd.h>

#include "decoder/limits.h"
#include "tests/support/harness.h"
#include "writer/chunk_writer.h"

static chunk_writer writer;

static void begin_chunk(void) {
    chunk_writer_begin(&writer, open("made.jfr", O_WRONLY | O_CREAT | O_TRUNC, 0600));
    chunk_write_event(
        &writer, EVENT_PROCESS,
        &(process_record){.format_version = 1, .pid = 1, .boot_id = "", .command = "made"});
    chunk_write_event(&writer, EVENT_SNAPSHOT, &(snapshot_record){.time = 1, .end = "exit"});
}

static outcome end_chunk_and(const char *command) {
    assert_true(chunk_writer_finish(&writer, &(chunk_span){0}) > 0);
    close(writer.file);
    return run("$TENURE %s made.jfr", command);
}

static void add_heap(uint64_t number) {
    chunk_write_event(&writer, EVENT_HEAP_TOTAL, &(heap_total_record){.heap = number});
}

static void add_thinning(uint64_t number) {
    chunk_write_event(&writer, EVENT_THINNING, &(thinning_record){number, 1});
}

static void add_holder(uint64_t number) {
    chunk_write_constant(&writer, TYPE_REFERENCE, number,
                         &(reference_record){.holder = number - 1});
    chunk_write_constant(&writer, TYPE_OLD_OBJECT, number, &(object_record){.referrer = number});
    chunk_write_event(&writer, EVENT_HOLDER, &(holder_record){.object = number});
}

static void a_chunk_is_read_up_to_each_limit_and_refused_past_it(void **state) {
    const struct {
        void (*add)(uint64_t number);
        uint64_t most;
    } limits[] = {{add_heap, MAX_DECODED_HEAPS},
                  {add_thinning, MAX_DECODED_THINNINGS},
                  {add_holder, MAX_LINKS + 1}};
    for (size_t i = 0; i < 2 * COUNT(limits); i++) {
        begin_chunk();
        for (uint64_t number = 1; number <= limits[i / 2].most + i % 2; number++) {
            limits[i / 2].add(number);
        }
        assert_int_equal(end_chunk_and("report").status, i % 2 ? 3 : 0);
    }
}

static void a_stack_past_the_limit_is_cut(void **state) {
    enum { DEPTH = MAX_DECODED_FRAMES + 100 };
    static uint8_t bytes[MAX_RECORD_SIZE];
    uint8_t *end = encode_stack_trace_start(bytes, false, DEPTH);
    for (int i = 0; i < DEPTH; i++) {
        end = encode_record(end, TYPE_STACK_FRAME, &(frame_record){0});
    }
    begin_chunk();
    add_heap(1);
    chunk_write_encoded_constant(&writer, TYPE_STACK_TRACE, 1, bytes, (size_t)(end - bytes));
    chunk_write_event(&writer, EVENT_STACK_TOTAL, &(stack_total_record){.stack = 1, .heap = 1});
    json_t *site =
        item_of(process_in(parse_json(end_chunk_and("report --json").out), 0), "sites", 0);
    assert_int_equal(size_of(site, "stack"), MAX_DECODED_FRAMES);
    assert_true(flag_of(site, "stack_is_cut"));
}

static void a_chunk_that_claims_a_huge_size_is_refused_unread(void **state) {
    begin_chunk();
    end_chunk_and("report");
    output_of("printf '\\x41' | dd of=made.jfr bs=1 seek=12 conv=notrunc");
    assert_refused(run("$TENURE report made.jfr"), 3, "over 1 GiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_chunk_is_read_up_to_each_limit_and_refused_past_it),
        TEST(a_stack_past_the_limit_is_cut),
        TEST(a_chunk_that_claims_a_huge_size_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
