#include "writer/chunk_writer.h"

#include <string.h>

#include "format/checksum.h"
#include "platform/os.h"
#include "writer/metadata.h"

enum { PADDED_SIZE = 4, LARGEST_ONE_BYTE_SIZE = 127, FRAMING_ROOM = 128 };

static uint8_t *next_byte(chunk_writer *writer) {
    return writer->buffer + writer->used;
}

static void advance_to(chunk_writer *writer, const uint8_t *end) {
    writer->used = (size_t)(end - writer->buffer);
}

static void write_at(chunk_writer *writer, const void *bytes, size_t size, uint64_t offset) {
    if (!writer->error) {
        writer->error = os_write_at(writer->file, bytes, size, offset);
    }
}

static void close_pool(chunk_writer *writer) {
    if (writer->pool_type) {
        encode_padded_varint(writer->buffer + writer->pool_event_at,
                             writer->used - writer->pool_event_at, PADDED_SIZE);
        encode_padded_varint(writer->buffer + writer->pool_count_at, writer->pool_count,
                             PADDED_SIZE);
        writer->pool_type = 0;
    }
}

static void flush(chunk_writer *writer) {
    close_pool(writer);
    XXH3_64bits_update(&writer->hash, writer->buffer, writer->used);
    write_at(writer, writer->buffer, writer->used, writer->flushed);
    writer->flushed += writer->used;
    writer->used = 0;
}

static void make_room(chunk_writer *writer) {
    if (writer->used + FRAMING_ROOM + MAX_RECORD_SIZE > sizeof writer->buffer) {
        flush(writer);
    }
}

/* Starts a checkpoint event with one pool, and links it to the one before. */
static void open_pool(chunk_writer *writer, type_id type) {
    uint64_t offset = writer->flushed + writer->used;
    uint8_t *out = encode_varint(next_byte(writer) + PADDED_SIZE, JFR_CHECKPOINT_EVENT);
    out = encode_varint(out, 0); /* start time */
    out = encode_varint(out, 0); /* duration */
    out = encode_varint(out, writer->last_checkpoint ? writer->last_checkpoint - offset : 0);
    *out++ = 0;                  /* kind */
    out = encode_varint(out, 1); /* pools */
    out = encode_varint(out, type);
    writer->last_checkpoint = offset;
    writer->pool_type = type;
    writer->pool_event_at = writer->used;
    writer->pool_count_at = (size_t)(out - writer->buffer);
    writer->pool_count = 0;
    advance_to(writer, out + PADDED_SIZE);
}

static uint8_t *begin_constant(chunk_writer *writer, type_id type, uint64_t key) {
    make_room(writer);
    if (writer->pool_type != type) {
        close_pool(writer);
        open_pool(writer, type);
    }
    writer->pool_count++;
    return encode_varint(next_byte(writer), key);
}

void chunk_write_constant(chunk_writer *writer, type_id type, uint64_t key, const void *record) {
    advance_to(writer, encode_record(begin_constant(writer, type, key), type, record));
}

void chunk_write_encoded_constant(chunk_writer *writer, type_id type, uint64_t key,
                                  const uint8_t *bytes, size_t size) {
    advance_to(writer, mempcpy(begin_constant(writer, type, key), bytes, size));
}

/* Leaves one byte for the size, which is enough for nearly every event. */
static uint8_t *begin_event(chunk_writer *writer, unsigned type) {
    close_pool(writer);
    make_room(writer);
    return encode_varint(next_byte(writer) + 1, type);
}

static void end_event(chunk_writer *writer, const uint8_t *end) {
    uint8_t *start = next_byte(writer);
    size_t rest = (size_t)(end - start) - 1;
    int size_bytes = rest < LARGEST_ONE_BYTE_SIZE ? 1 : PADDED_SIZE;
    if (size_bytes > 1) {
        memmove(start + size_bytes, start + 1, rest);
    }
    advance_to(writer, encode_padded_varint(start, rest + (size_t)size_bytes, size_bytes) + rest);
}

void chunk_write_event(chunk_writer *writer, type_id type, const void *record) {
    end_event(writer, encode_record(begin_event(writer, type), type, record));
}

void chunk_writer_begin(chunk_writer *writer, int file) {
    XXH3_64bits_reset(&writer->hash);
    writer->file = file;
    writer->error = 0;
    writer->flushed = JFR_HEADER_SIZE;
    writer->used = 0;
    writer->last_checkpoint = 0;
    writer->pool_type = 0;
    if (!writer->metadata_size) {
        writer->metadata_size = (size_t)(encode_metadata(writer->metadata) - writer->metadata);
    }
    end_event(writer, mempcpy(begin_event(writer, JFR_METADATA_EVENT), writer->metadata,
                              writer->metadata_size));
}

static void encode_header(uint8_t header[JFR_HEADER_SIZE], uint64_t size, uint64_t last_checkpoint,
                          const chunk_span *span) {
    memset(header, 0, JFR_HEADER_SIZE);
    memcpy(header, JFR_MAGIC, sizeof JFR_MAGIC);
    encode_big_endian(header + JFR_MAJOR_AT, JFR_MAJOR, 2);
    encode_big_endian(header + JFR_MINOR_AT, JFR_MINOR, 2);
    encode_big_endian(header + JFR_SIZE_AT, size, 8);
    encode_big_endian(header + JFR_LAST_CHECKPOINT_AT, last_checkpoint, 8);
    encode_big_endian(header + JFR_METADATA_AT, JFR_HEADER_SIZE, 8);
    encode_big_endian(header + JFR_START_TIME_AT, (uint64_t)(span->recording_start + span->from),
                      8);
    encode_big_endian(header + JFR_DURATION_AT, (uint64_t)(span->to - span->from), 8);
    encode_big_endian(header + JFR_START_TICKS_AT, (uint64_t)span->from, 8);
    encode_big_endian(header + JFR_TICKS_PER_S_AT, NS_PER_S, 8);
    header[JFR_FLAGS_AT] = JFR_FLAG_VARINTS | (span->is_last ? JFR_FLAG_LAST_CHUNK : 0);
}

int64_t chunk_writer_finish(chunk_writer *writer, const chunk_span *span) {
    uint8_t *out = encode_varint(begin_event(writer, EVENT_CHECKSUM), (uint64_t)span->to);
    end_event(writer, out + JFR_LONGEST_VARINT);
    writer->used -= JFR_LONGEST_VARINT;
    flush(writer);

    uint64_t size = writer->flushed + JFR_LONGEST_VARINT;
    uint8_t header[JFR_HEADER_SIZE];
    uint8_t checksum[JFR_LONGEST_VARINT];
    encode_header(header, size, writer->last_checkpoint, span);
    encode_padded_varint(checksum, chunk_checksum(header, XXH3_64bits_digest(&writer->hash)),
                         sizeof checksum);
    write_at(writer, checksum, sizeof checksum, writer->flushed);
    write_at(writer, header, sizeof header, 0);
    return writer->error ? writer->error : (int64_t)size;
}
