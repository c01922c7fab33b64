#include "decoder/raw_chunk.h"

#include <string.h>

#include "base/chance.h"
#include "decoder/limits.h"
#include "decoder/tagged_string.h"
#include "format/checksum.h"

enum { MAX_INLINE_DEPTH = 16, HEADER_IN_FLUX = 255 };

/* Values */

uint64_t read_number(cursor *in, type_id type) {
    union {
        uint32_t bits;
        float real;
    } narrow;
    union {
        uint64_t bits;
        double real;
    } wide;
    switch (type) {
    case TYPE_BOOLEAN:
        return cursor_byte(in) != 0;
    case TYPE_BYTE:
        return (uint64_t)(int64_t)(int8_t)cursor_byte(in);
    case TYPE_SHORT:
        return (uint64_t)(int64_t)(int16_t)cursor_varint(in);
    case TYPE_INT:
        return (uint64_t)(int64_t)(int32_t)cursor_varint(in);
    case TYPE_FLOAT:
        narrow.bits = (uint32_t)big_endian(cursor_bytes(in, sizeof narrow), sizeof narrow);
        wide.real = narrow.real;
        return wide.bits;
    case TYPE_DOUBLE:
        return big_endian(cursor_bytes(in, sizeof wide), sizeof wide);
    default:
        return cursor_varint(in);
    }
}

static void skip_nested_field(cursor *in, const declared_field *field, int depth);

/* Every value takes a byte or more, so the time is bounded by the bytes. */
static void skip_nested_value(cursor *in, const declared_type *type, int depth) {
    if (type->known_as == TYPE_STRING) {
        skip_string(in);
    } else if (is_primitive(type)) {
        read_number(in, type->known_as);
    } else if (depth == MAX_INLINE_DEPTH || type->field_count == 0) {
        cursor_fail(in);
    } else {
        for (size_t i = 0; i < type->field_count && !in->failed; i++) {
            skip_nested_field(in, &type->fields[i], depth + 1);
        }
    }
}

static void skip_nested_field(cursor *in, const declared_field *field, int depth) {
    for (size_t left = field->is_array ? cursor_count(in) : 1; left > 0 && !in->failed; left--) {
        type_id type = field->type->known_as;
        if (field->is_key || type == TYPE_INT || type == TYPE_LONG) {
            cursor_varint(in);
        } else {
            skip_nested_value(in, field->type, depth);
        }
    }
}

void skip_value(cursor *in, const declared_type *type) {
    skip_nested_value(in, type, 0);
}

void skip_field(cursor *in, const declared_field *field) {
    skip_nested_field(in, field, 0);
}

const char *raw_chunk_read_string(raw_chunk *chunk, cursor *in) {
    cursor source = *in;
    cursor body = *in;
    uint8_t encoding = cursor_byte(&body);
    skip_string(in);
    if (in->failed || encoding == JFR_STRING_NULL) {
        return NULL;
    }
    if (encoding == JFR_STRING_CONSTANT) {
        uint64_t key = cursor_varint(&body);
        if (!raw_chunk_find_constant(chunk, chunk->types.known[TYPE_STRING], key, &source)) {
            return NULL;
        }
    }
    const char **text = DICTIONARY_FIND(&chunk->strings, source.next);
    if (!text) {
        text = DICTIONARY_ADD(&chunk->strings, source.next, const char *);
        *text = own(&chunk->owned, read_string(&source));
    }
    return *text;
}

void raw_chunk_read_record(raw_chunk *chunk, cursor *in, const declared_type *type, void *record) {
    for (const declared_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        if (field->member == NO_MEMBER) {
            skip_field(in, field);
        } else if (field->type->known_as == TYPE_STRING) {
            const char *text = raw_chunk_read_string(chunk, in);
            memcpy((char *)record + field->member, &text, sizeof text);
        } else {
            uint64_t bits = read_number(in, field->is_key ? TYPE_LONG : field->type->known_as);
            memcpy((char *)record + field->member, &bits, sizeof bits);
        }
    }
}

/* Events */

static cursor bytes_from(const raw_chunk *chunk, uint64_t offset) {
    bool is_inside = offset >= JFR_HEADER_SIZE && offset <= chunk->size;
    return is_inside ? (cursor){chunk->bytes + offset, chunk->size - offset, false}
                     : (cursor){.failed = true};
}

cursor raw_chunk_events(const raw_chunk *chunk) {
    return bytes_from(chunk, JFR_HEADER_SIZE);
}

bool raw_chunk_next_event(const raw_chunk *chunk, cursor *events, raw_event *event) {
    if (events->left == 0) {
        return false;
    }
    cursor framing = *events;
    uint64_t size = cursor_varint(&framing);
    event->type_id = cursor_varint(&framing);
    size_t framing_size = events->left - framing.left;
    if (framing.failed || size < framing_size || !cursor_bytes(events, size)) {
        cursor_fail(events);
        return false;
    }
    event->type =
        event->type_id > JFR_CHECKPOINT_EVENT ? metadata_find(&chunk->types, event->type_id) : NULL;
    event->fields = (cursor){framing.next, size - framing_size, false};
    return true;
}

/* Constants */

/* Where the search for a key starts. The salt is the table's address, so that no file can be made
 * to crowd one place. */
static size_t first_slot(const raw_chunk *chunk, uint64_t type, uint64_t key) {
    uint64_t state = (key ^ (uintptr_t)chunk->slots) + (type << 32);
    return random_next(&state) & chunk->slot_mask;
}

/* The constant's slot, or the empty one that it would get. */
static constant *slot_of(const raw_chunk *chunk, uint64_t type, uint64_t key) {
    size_t slot = first_slot(chunk, type, key);
    while (chunk->slots[slot].offset &&
           (chunk->slots[slot].key != key || chunk->slots[slot].type_id != type)) {
        slot = (slot + 1) & chunk->slot_mask;
    }
    return &chunk->slots[slot];
}

typedef LIST(constant) constant_list;

/* Of a key's repeats the first counts, as in the JDK's reader. */
static void fill_slots(raw_chunk *chunk, const constant_list *constants) {
    while (chunk->slot_mask < constants->count + constants->count / 2) {
        chunk->slot_mask = 2 * chunk->slot_mask + 1;
    }
    chunk->slots = allocate(chunk->slot_mask + 1, sizeof(constant));
    for (size_t i = 0; i < constants->count; i++) {
        constant *slot = slot_of(chunk, constants->items[i].type_id, constants->items[i].key);
        *slot = slot->offset ? *slot : constants->items[i];
    }
}

static bool index_checkpoint(const raw_chunk *chunk, cursor in, constant_list *constants) {
    cursor_varint(&in); /* start time */
    cursor_varint(&in); /* duration */
    cursor_varint(&in); /* distance to the checkpoint before, which the events' sizes also give */
    cursor_byte(&in);   /* kind */
    for (size_t pools = cursor_count(&in); pools > 0; pools--) {
        const declared_type *type = metadata_find(&chunk->types, cursor_varint(&in));
        if (!type) {
            return false;
        }
        for (size_t entries = cursor_count(&in); entries > 0 && !in.failed; entries--) {
            uint64_t key = cursor_varint(&in);
            APPEND(*constants) = (constant){type->id, key, (size_t)(in.next - chunk->bytes)};
            skip_value(&in, type);
        }
    }
    return !in.failed;
}

const char *raw_chunk_index_constants(raw_chunk *chunk) {
    constant_list constants = {0};
    bool is_sound = true;
    cursor events = raw_chunk_events(chunk);
    for (raw_event event; is_sound && raw_chunk_next_event(chunk, &events, &event);) {
        is_sound = event.type_id != JFR_CHECKPOINT_EVENT ||
                   index_checkpoint(chunk, event.fields, &constants);
    }
    fill_slots(chunk, &constants);
    free(constants.items);
    return !is_sound       ? "is damaged: its constants make no sense"
           : events.failed ? "is damaged: an event runs past its end"
                           : NULL;
}

bool raw_chunk_find_constant(const raw_chunk *chunk, const declared_type *type, uint64_t key,
                             cursor *value) {
    size_t offset = type && chunk->slots ? slot_of(chunk, type->id, key)->offset : 0;
    if (offset) {
        *value = bytes_from(chunk, offset);
    }
    return offset != 0;
}

bool raw_chunk_read_constant(raw_chunk *chunk, type_id type, uint64_t key, void *record) {
    cursor value;
    if (!raw_chunk_find_constant(chunk, chunk->types.known[type], key, &value)) {
        return false;
    }
    raw_chunk_read_record(chunk, &value, chunk->types.known[type], record);
    return !value.failed;
}

/* The whole */

static const char *read_header(raw_chunk *chunk, size_t available) {
    const uint8_t *header = chunk->bytes;
    if (memcmp(header, JFR_MAGIC, available < sizeof JFR_MAGIC ? available : sizeof JFR_MAGIC) !=
        0) {
        return "is not a recording: it does not start as a JFR chunk does";
    }
    if (available < JFR_HEADER_SIZE) {
        return "is cut short, within its header";
    }
    if (big_endian(header + JFR_MAJOR_AT, 2) != JFR_MAJOR ||
        !(header[JFR_FLAGS_AT] & JFR_FLAG_VARINTS)) {
        return "is damaged, or in a version of JFR that tenure does not read";
    }
    uint64_t size = big_endian(header + JFR_SIZE_AT, 8);
    if (size > LARGEST_CHUNK) {
        return "is damaged, or over 1 GiB, which is more than tenure reads";
    }
    if (size > available) {
        return "is cut short";
    }
    chunk->size = size;
    chunk->start_unix_ns = (int64_t)big_endian(header + JFR_START_TIME_AT, 8);
    chunk->duration_ns = (int64_t)big_endian(header + JFR_DURATION_AT, 8);
    chunk->start_ticks = (int64_t)big_endian(header + JFR_START_TICKS_AT, 8);
    chunk->ticks_per_s = (int64_t)big_endian(header + JFR_TICKS_PER_S_AT, 8);
    bool is_sound = size > JFR_HEADER_SIZE + JFR_LONGEST_VARINT && chunk->ticks_per_s > 0 &&
                    header[JFR_STATE_AT] != HEADER_IN_FLUX;
    return is_sound ? NULL : "is damaged or unfinished: its header makes no sense";
}

static bool has_right_checksum(const raw_chunk *chunk) {
    size_t checksum_at = chunk->size - JFR_LONGEST_VARINT;
    cursor stored = bytes_from(chunk, checksum_at);
    uint64_t body = XXH3_64bits(chunk->bytes + JFR_HEADER_SIZE, checksum_at - JFR_HEADER_SIZE);
    return cursor_varint(&stored) == chunk_checksum(chunk->bytes, body) && stored.left == 0;
}

/* By the bytes, and by either of two names, so that damage cannot pass a chunk off as foreign. */
static bool mentions_tenure(cursor metadata_bytes) {
    const char *names[] = {chunk_schema[EVENT_CHECKSUM].name, chunk_schema[EVENT_SNAPSHOT].name};
    return metadata_bytes.next &&
           (memmem(metadata_bytes.next, metadata_bytes.left, names[0], strlen(names[0])) ||
            memmem(metadata_bytes.next, metadata_bytes.left, names[1], strlen(names[1])));
}

const char *raw_chunk_read(raw_chunk *chunk, const uint8_t *bytes, size_t available,
                           metadata_cache *cache) {
    *chunk = (raw_chunk){.bytes = bytes};
    const char *fault = read_header(chunk, available);
    if (fault) {
        return fault;
    }
    cursor place = bytes_from(chunk, big_endian(bytes + JFR_METADATA_AT, 8));
    raw_event event;
    if (!raw_chunk_next_event(chunk, &place, &event) || event.type_id != JFR_METADATA_EVENT ||
        !metadata_read(&chunk->types, event.fields, cache)) {
        return "is damaged: its metadata makes no sense";
    }
    chunk->is_tenure = mentions_tenure(event.fields);
    return !chunk->is_tenure || has_right_checksum(chunk)
               ? NULL
               : "is damaged: its checksum does not match";
}

void raw_chunk_free(raw_chunk *chunk) {
    dictionary_free(&chunk->strings);
    free_owned(&chunk->owned);
    free(chunk->slots);
    metadata_free(&chunk->types);
}
