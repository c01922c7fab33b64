#include "cli/export/chunk_editor.h"

#include <inttypes.h>

#include "base/phrases.h"
#include "decoder/tagged_string.h"
#include "format/checksum.h"
#include "writer/encode.h"

enum { EVENT_SIZE_BYTES = 4 };

static void put_bytes(byte_list *out, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        APPEND(*out) = ((const uint8_t *)bytes)[i];
    }
}

#define PUT_ENCODED(out, encode, ...)                                              \
    do {                                                                           \
        uint8_t encoded[MAX_RECORD_SIZE];                                          \
        put_bytes(out, encoded, (size_t)(encode(encoded, __VA_ARGS__) - encoded)); \
    } while (0)

static void put_varint(byte_list *out, uint64_t value) {
    PUT_ENCODED(out, encode_varint, value);
}

/* Returns where the event starts. */
static size_t begin_event(byte_list *out, uint64_t type) {
    size_t start = out->count;
    PUT_ENCODED(out, encode_padded_varint, 0, EVENT_SIZE_BYTES);
    put_varint(out, type);
    return start;
}

static void end_event(byte_list *out, size_t start) {
    encode_padded_varint(out->items + start, out->count - start, EVENT_SIZE_BYTES);
}

/* The chunk's ids are those of the version that wrote it. */
static uint64_t declared_id(const chunk_editor *editor, type_id type) {
    return editor->chunk.types.known[type]->id;
}

static uint64_t header_number(const chunk_editor *editor, size_t at) {
    return big_endian(editor->chunk.bytes + at, sizeof(uint64_t));
}

static void skip_varints(cursor *in, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cursor_varint(in);
    }
}

static bool split_metadata(chunk_editor *editor) {
    size_t offset = header_number(editor, JFR_METADATA_AT);
    cursor place = {editor->chunk.bytes + offset, editor->chunk.size - offset, false};
    raw_event event;
    if (!raw_chunk_next_event(&editor->chunk, &place, &event)) {
        return false;
    }
    cursor in = event.fields;
    skip_varints(&in, 2); /* start time and duration */
    editor->old_metadata_id = cursor_varint(&in);
    editor->old_string_count = cursor_count(&in);
    editor->old_strings = in;
    for (size_t i = 0; i < editor->old_string_count; i++) {
        skip_string(&in);
    }
    editor->old_strings.left -= in.left;
    editor->old_tree = in;
    return !in.failed;
}

bool chunk_editor_open(chunk_editor *editor, const uint8_t *bytes, size_t size) {
    *editor = (chunk_editor){.last_type_id = FIRST_TYPE_ID, .last_key = INT32_MAX};
    bool is_sound = !raw_chunk_read(&editor->chunk, bytes, size, &editor->cache) &&
                    editor->chunk.is_tenure && !raw_chunk_index_constants(&editor->chunk) &&
                    editor->chunk.types.known[EVENT_CHECKSUM];
    for (type_id type = FIRST_TYPE_ID; is_sound && type <= TYPE_THREAD; type++) {
        is_sound = editor->chunk.types.known[type] != NULL;
    }
    return is_sound && split_metadata(editor);
}

void chunk_editor_free(chunk_editor *editor) {
    for (type_id type = 0; type < TYPE_ID_LIMIT; type++) {
        numbering_free(&editor->pools[type].values);
        free(editor->pools[type].keys.items);
        free(editor->pools[type].bytes.items);
    }
    numbering_free(&editor->strings);
    free(editor->classes.items);
    free(editor->events.items);
    raw_chunk_free(&editor->chunk);
    metadata_cache_free(&editor->cache);
}

/* Types and events */

bool chunk_has_event(const chunk_editor *editor, uint64_t type) {
    cursor events = raw_chunk_events(&editor->chunk);
    for (raw_event event; raw_chunk_next_event(&editor->chunk, &events, &event);) {
        if (event.type_id == type) {
            return true;
        }
    }
    return false;
}

/* `words` are the element's name, and then its attributes' keys and values. */
static void put_element(chunk_editor *editor, const char *const *words, size_t word_count,
                        size_t child_count) {
    for (size_t i = 0; i < word_count; i++) {
        put_varint(&editor->classes,
                   editor->old_string_count + number_of_text(&editor->strings, words[i]));
        if (i == 0) {
            put_varint(&editor->classes, word_count / 2);
        }
    }
    put_varint(&editor->classes, child_count);
}

#define PUT_ELEMENT(editor, child_count, ...)          \
    put_element(editor, (const char *[]){__VA_ARGS__}, \
                sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *), child_count)

static void put_field(chunk_editor *editor, const field_schema *field) {
    phrase type = make_phrase("%" PRIu64, declared_id(editor, field->type));
    if (field->form == FIELD_KEY) {
        PUT_ELEMENT(editor, 0, "field", "name", field->name, "class", type.text, "constantPool",
                    "true");
        return;
    }
    phrase unit = make_phrase("%" PRIu64, declared_id(editor, field->unit));
    PUT_ELEMENT(editor, 1, "field", "name", field->name, "class", type.text);
    PUT_ELEMENT(editor, 0, "annotation", "class", unit.text, "value",
                chunk_schema[field->unit].unit_value);
}

uint64_t declare_event_type(chunk_editor *editor, const char *name, const field_schema *fields) {
    for (size_t i = 0; i < editor->chunk.types.types.count; i++) {
        if (strcmp(editor->chunk.types.types.items[i].name, name) == 0) {
            return editor->chunk.types.types.items[i].id;
        }
    }
    while (metadata_find(&editor->chunk.types, ++editor->last_type_id)) {
    }
    size_t count = 0;
    while (fields[count].name) {
        count++;
    }
    phrase id = make_phrase("%" PRIu64, editor->last_type_id);
    PUT_ELEMENT(editor, count, "class", "name", name, "id", id.text, "superType", JFR_EVENT_TYPE);
    for (size_t i = 0; i < count; i++) {
        put_field(editor, &fields[i]);
    }
    editor->class_count++;
    return editor->last_type_id;
}

void add_event(chunk_editor *editor, uint64_t type, const uint64_t *values, size_t count) {
    size_t start = begin_event(&editor->events, type);
    for (size_t i = 0; i < count; i++) {
        put_varint(&editor->events, values[i]);
    }
    end_event(&editor->events, start);
}

/* Constants */

/* The recorder's keys count up, so these count down from the highest that all viewers take. */
static uint64_t unused_key(chunk_editor *editor, type_id type) {
    const declared_type *declared = editor->chunk.types.known[type];
    while (raw_chunk_find_constant(&editor->chunk, declared, --editor->last_key, &(cursor){0})) {
    }
    return editor->last_key;
}

/* Frees the value. */
static uint64_t add_encoded(chunk_editor *editor, type_id type, byte_list value) {
    __auto_type pool = &editor->pools[type];
    size_t number = number_of_key(&pool->values, value.items, value.count);
    if (number == pool->keys.count) {
        put_varint(&pool->bytes, APPEND(pool->keys) = unused_key(editor, type));
        put_bytes(&pool->bytes, value.items, value.count);
    }
    free(value.items);
    return pool->keys.items[number];
}

uint64_t add_constant(chunk_editor *editor, type_id type, const void *record) {
    byte_list value = {0};
    PUT_ENCODED(&value, encode_record, type, record);
    return add_encoded(editor, type, value);
}

uint64_t add_stack_trace(chunk_editor *editor, bool is_cut, const frame_record *frames,
                         size_t depth) {
    byte_list value = {0};
    PUT_ENCODED(&value, encode_stack_trace_start, is_cut, (uint32_t)depth);
    for (size_t i = 0; i < depth; i++) {
        PUT_ENCODED(&value, encode_record, TYPE_STACK_FRAME, &frames[i]);
    }
    return add_encoded(editor, TYPE_STACK_TRACE, value);
}

/* The whole. `out` starts with the chunk's header. */

static void put_pool(const chunk_editor *editor, type_id type, byte_list *out) {
    uint64_t before = big_endian(out->items + JFR_LAST_CHECKPOINT_AT, sizeof(uint64_t));
    size_t start = begin_event(out, JFR_CHECKPOINT_EVENT);
    put_varint(out, 0); /* start time */
    put_varint(out, 0); /* duration */
    put_varint(out, before - start);
    put_varint(out, 0); /* kind */
    put_varint(out, 1); /* pools */
    put_varint(out, declared_id(editor, type));
    put_varint(out, editor->pools[type].keys.count);
    put_bytes(out, editor->pools[type].bytes.items, editor->pools[type].bytes.count);
    end_event(out, start);
    encode_big_endian(out->items + JFR_LAST_CHECKPOINT_AT, start, sizeof(uint64_t));
}

/* tenure's tree starts with the root and the list of classes, neither of which has attributes. */
static void put_tree(const chunk_editor *editor, byte_list *out) {
    cursor rest = editor->old_tree;
    skip_varints(&rest, 3); /* the root's name, attributes and children */
    skip_varints(&rest, 2); /* the list's name and attributes */
    put_bytes(out, editor->old_tree.next, editor->old_tree.left - rest.left);
    put_varint(out, cursor_varint(&rest) + editor->class_count);
    put_bytes(out, editor->classes.items, editor->classes.count);
    put_bytes(out, rest.next, rest.left);
}

static void put_metadata(const chunk_editor *editor, byte_list *out) {
    size_t start = begin_event(out, JFR_METADATA_EVENT);
    put_varint(out, 0);                           /* start time */
    put_varint(out, 0);                           /* duration */
    put_varint(out, editor->old_metadata_id + 1); /* jfr rereads when this changes */
    put_varint(out, editor->old_string_count + editor->strings.keys.count);
    put_bytes(out, editor->old_strings.next, editor->old_strings.left);
    for (size_t i = 0; i < editor->strings.keys.count; i++) {
        PUT_ENCODED(out, encode_string, editor->strings.keys.items[i]);
    }
    put_tree(editor, out);
    end_event(out, start);
    encode_big_endian(out->items + JFR_METADATA_AT, start, sizeof(uint64_t));
}

/* The checksum's. */
static size_t last_event_offset(const raw_chunk *chunk) {
    size_t offset = 0;
    raw_event event;
    for (cursor events = raw_chunk_events(chunk); events.left > 0;
         raw_chunk_next_event(chunk, &events, &event)) {
        offset = chunk->size - events.left;
    }
    return offset;
}

void put_edited_chunk(const chunk_editor *editor, FILE *out) {
    const raw_chunk *old = &editor->chunk;
    size_t kept = last_event_offset(old);
    byte_list edited = {0};
    put_bytes(&edited, old->bytes, kept);
    for (type_id type = 0; type < TYPE_ID_LIMIT; type++) {
        if (editor->pools[type].keys.count > 0) {
            put_pool(editor, type, &edited);
        }
    }
    put_metadata(editor, &edited);
    put_bytes(&edited, editor->events.items, editor->events.count);
    put_bytes(&edited, old->bytes + kept, old->size - kept);

    encode_big_endian(edited.items + JFR_SIZE_AT, edited.count, sizeof(uint64_t));
    size_t checksum_at = edited.count - JFR_LONGEST_VARINT;
    uint64_t body = XXH3_64bits(edited.items + JFR_HEADER_SIZE, checksum_at - JFR_HEADER_SIZE);
    encode_padded_varint(edited.items + checksum_at, chunk_checksum(edited.items, body),
                         JFR_LONGEST_VARINT);
    fwrite(edited.items, 1, edited.count, out);
    free(edited.items);
}
