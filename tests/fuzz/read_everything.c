/* The fuzzer's target: reads the bytes as a recording, in every way that the commands do. */
#include "tests/fuzz/read_everything.h"

#include <sys/mman.h>
#include <unistd.h>

#include "analysis/difference.h"
#include "analysis/profile.h"
#include "analysis/sites.h"
#include "analysis/waits.h"
#include "base/phrases.h"
#include "format/checksum.h"
#include "writer/encode.h"

enum { DEEPEST = 8, MAX_VALUES = 20000 };

size_t chunks_read;

/* Otherwise no change would get past the checksum. A JVM's chunk has none, and ends in other bytes.
 */
static void mend_checksums(uint8_t *bytes, size_t available) {
    while (available >= JFR_HEADER_SIZE) {
        uint64_t size = 0;
        for (int i = 0; i < 8; i++) {
            size = size << 8 | bytes[JFR_SIZE_AT + i];
        }
        if (size < JFR_HEADER_SIZE + JFR_LONGEST_VARINT || size > available ||
            !memmem(bytes, size, "tenure.Checksum", strlen("tenure.Checksum"))) {
            return;
        }
        uint8_t *checksum = bytes + size - JFR_LONGEST_VARINT;
        uint64_t body_hash =
            XXH3_64bits(bytes + JFR_HEADER_SIZE, size - JFR_HEADER_SIZE - JFR_LONGEST_VARINT);
        encode_padded_varint(checksum, chunk_checksum(bytes, body_hash), JFR_LONGEST_VARINT);
        bytes += size;
        available -= size;
    }
}

static void walk(tenure_value parent, int depth, int *values_left) {
    for (tenure_value child;
         depth < DEEPEST && --*values_left > 0 && tenure_value_next(&parent, &child);) {
        walk(child, depth + 1, values_left);
    }
}

static void read_events(tenure_reader *reader, const tenure_process *process) {
    for (size_t i = 0; i < process->chunk_count; i++) {
        tenure_chunk *chunk = tenure_chunk_open(reader, tenure_process_chunk(process, i));
        if (chunk) {
            walk(tenure_chunk_events(chunk), 0, &(int){MAX_VALUES});
            chunks_read++;
        }
        tenure_chunk_close(chunk);
    }
}

static void weigh_by(tenure_reader *reader, const tenure_process *process, wrapper_filter *wrappers,
                     measure by) {
    process_weights weights;
    if (weigh_process(reader, process, &(selection){0}, by, &weights)) {
        profile sums = {.wrappers = wrappers};
        for (size_t i = 0; i < weights.traces.count; i++) {
            profile_add(&sums, &weights.traces.items[i]);
        }
        profile_sort(&sums);
        profile_free(&sums);
        difference changes = {0};
        difference_add(&changes, AFTER, &weights, by, wrappers);
        difference_judge(&changes);
        free(changes.sites.items);
        weights_free(&weights);
    }
}

static void analyse(tenure_reader *reader, const tenure_process *process,
                    wrapper_filter *wrappers) {
    process_findings sites;
    if (find_sites(reader, process, &(selection){0}, wrappers, &(suppressions){0}, &sites)) {
        findings_free(&sites);
    }
    wait_findings waits;
    if (find_waits(reader, process, &(selection){0}, wrappers, &waits)) {
        wait_findings_free(&waits);
    }
    for (measure by = 0; by < MEASURES; by++) {
        weigh_by(reader, process, wrappers, by);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    uint8_t *mended = memcpy(allocate(size + 1, 1), bytes, size);
    mend_checksums(mended, size);
    int file = memfd_create("recording", MFD_CLOEXEC);
    if (write(file, mended, size) != (ssize_t)size) {
        abort();
    }
    free(mended);
    tenure_reader *reader = tenure_reader_open(make_phrase("/proc/self/fd/%d", file).text);
    wrapper_filter wrappers = {.symbolizer = tenure_symbolizer_open(NULL)};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        read_events(reader, process);
        analyse(reader, process, &wrappers);
    }
    wrapper_filter_free(&wrappers);
    tenure_symbolizer_close(wrappers.symbolizer);
    tenure_reader_close(reader);
    close(file);
    return 0;
}
