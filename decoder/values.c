#include "decoder/values.h"

#include <string.h>

enum { MAX_WRAPPERS = 8 };

/* Where a struct or an array has got to. With neither a type nor a field, it lists the events.
 * Values are filled and read in place, since copying them would take most of the time. */
typedef struct __attribute__((may_alias)) position {
    raw_chunk *chunk;
    const uint8_t *next;
    size_t bytes_left;
    const declared_type *struct_type;
    const declared_field *array_field;
    size_t left;          /* fields or elements */
    const void *constant; /* where the struct starts, if it is one */
} position;

_Static_assert(sizeof(position) <= sizeof((tenure_value){0}.opaque), "must fit");

static position *position_of(const tenure_value *value) {
    return (position *)value->opaque;
}

static void make_null(tenure_value *value, const char *type) {
    memset(value, 0, offsetof(tenure_value, opaque));
    value->type = type;
}

static position *make_container(tenure_value *value, tenure_value_kind kind, raw_chunk *chunk,
                                const cursor *in) {
    value->kind = kind;
    *position_of(value) = (position){.chunk = chunk, .next = in->next, .bytes_left = in->left};
    return position_of(value);
}

static position *make_struct(tenure_value *value, raw_chunk *chunk, const declared_type *type,
                             const cursor *in) {
    position *place = make_container(value, TENURE_VALUE_STRUCT, chunk, in);
    place->struct_type = type;
    place->left = type->field_count;
    return place;
}

tenure_value event_as_value(raw_chunk *chunk, const raw_event *event) {
    tenure_value value = {.type = event->type->name};
    make_struct(&value, chunk, event->type, &event->fields);
    return value;
}

tenure_value events_as_value(raw_chunk *chunk) {
    tenure_value value = {.type = JFR_EVENT_TYPE};
    cursor events = raw_chunk_events(chunk);
    make_container(&value, TENURE_VALUE_ARRAY, chunk, &events);
    return value;
}

static int64_t clamped(__int128 value) {
    return value > INT64_MAX ? INT64_MAX : value < -INT64_MAX ? -INT64_MAX : (int64_t)value;
}

static __int128 in_nanoseconds(const raw_chunk *chunk, __int128 amount, const char *unit) {
    static const struct {
        const char *prefix;
        int64_t nanoseconds;
    } units[] = {{"SECONDS", 1000000000}, {"MILLISECONDS", 1000000}, {"MICROSECONDS", 1000}};
    if (strcmp(unit, "TICKS") == 0) {
        return chunk->ticks_per_s == 1000000000 ? amount : amount * 1000000000 / chunk->ticks_per_s;
    }
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strncmp(unit, units[i].prefix, strlen(units[i].prefix)) == 0) {
            return amount * units[i].nanoseconds;
        }
    }
    return amount;
}

static void apply_unit(const raw_chunk *chunk, declared_unit unit, tenure_value *value) {
    if (unit.kind == TYPE_TIMESTAMP) {
        bool is_ticks = strcmp(unit.value, "TICKS") == 0;
        __int128 since = (__int128)value->integer - (is_ticks ? chunk->start_ticks : 0);
        value->unit = TENURE_UNIT_UNIX_NANOSECONDS;
        value->integer = clamped(in_nanoseconds(chunk, since, unit.value) +
                                 (is_ticks ? chunk->start_unix_ns : 0));
    } else if (unit.kind == TYPE_TIMESPAN) {
        value->unit = TENURE_UNIT_NANOSECONDS;
        value->integer = clamped(in_nanoseconds(chunk, value->integer, unit.value));
    } else if (unit.kind == TYPE_DATA_AMOUNT && strcmp(unit.value, "BITS") != 0) {
        value->unit = TENURE_UNIT_BYTES;
    } else if (unit.kind == TYPE_MEMORY_ADDRESS) {
        value->unit = TENURE_UNIT_ADDRESS;
    }
}

static void read_primitive(raw_chunk *chunk, const declared_field *field, cursor *in,
                           tenure_value *value) {
    type_id type = field->type->known_as;
    if (type == TYPE_STRING) {
        value->string = raw_chunk_read_string(chunk, in);
        value->kind = value->string ? TENURE_VALUE_STRING : TENURE_VALUE_NULL;
        return;
    }
    int64_t bits = (int64_t)read_number(in, type);
    bool means_nothing = bits == (type == TYPE_INT ? INT32_MIN : INT64_MIN);
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE) {
        value->kind = TENURE_VALUE_REAL;
        memcpy(&value->real, &bits, sizeof value->real);
    } else if (!means_nothing) {
        value->kind = type == TYPE_BOOLEAN ? TENURE_VALUE_BOOLEAN : TENURE_VALUE_INTEGER;
        value->integer = bits;
        apply_unit(chunk, field->unit, value);
    }
}

/* One value of the field, which is one element if it is an array. Moves `in` past it. */
static void read_element(raw_chunk *chunk, const declared_field *field, cursor *in,
                         tenure_value *value) {
    cursor in_pool;
    for (int wrappers = 0; wrappers < MAX_WRAPPERS; wrappers++) {
        const declared_type *type = field->type;
        make_null(value, type->name);
        if (field->is_key && !raw_chunk_find_constant(chunk, type, cursor_varint(in), &in_pool)) {
            return;
        }
        in = field->is_key ? &in_pool : in;
        if (is_primitive(type)) {
            read_primitive(chunk, field, in, value);
            return;
        }
        if (!type->is_simple || type->field_count != 1 || type->fields->is_array) {
            make_struct(value, chunk, type, in)->constant = field->is_key ? in->next : NULL;
            if (in != &in_pool) {
                skip_value(in, type);
            }
            return;
        }
        field = type->fields;
    }
    if (in != &in_pool) {
        skip_field(in, field);
    }
}

static void read_field(raw_chunk *chunk, const declared_field *field, cursor *in,
                       tenure_value *value) {
    if (field->is_array) {
        cursor elements = *in;
        size_t count = cursor_count(&elements);
        make_null(value, field->type->name);
        position *place = make_container(value, TENURE_VALUE_ARRAY, chunk, &elements);
        place->array_field = field;
        place->left = count;
        skip_field(in, field);
    } else {
        read_element(chunk, field, in, value);
    }
    value->field = field->name;
}

static bool read_event(raw_chunk *chunk, cursor *in, tenure_value *value) {
    for (raw_event event; raw_chunk_next_event(chunk, in, &event);) {
        if (event.type) {
            *value = event_as_value(chunk, &event);
            return true;
        }
    }
    return false;
}

bool tenure_value_next(tenure_value *parent, tenure_value *child) {
    if (parent->kind != TENURE_VALUE_STRUCT && parent->kind != TENURE_VALUE_ARRAY) {
        return false;
    }
    position *place = position_of(parent);
    const declared_type *type = place->struct_type;
    cursor in = {place->next, place->bytes_left, false};
    bool found = place->left > 0;
    if (!type && !place->array_field) {
        found = read_event(place->chunk, &in, child);
    } else if (found && type) {
        read_field(place->chunk, &type->fields[type->field_count - place->left--], &in, child);
    } else if (found) {
        place->left--;
        read_element(place->chunk, place->array_field, &in, child);
    }
    place->next = in.next;
    place->bytes_left = in.left;
    return found && !in.failed;
}

tenure_value tenure_value_field(const tenure_value *parent, const char *name) {
    tenure_value child = {.kind = TENURE_VALUE_NULL};
    if (parent->kind != TENURE_VALUE_STRUCT) {
        return child;
    }
    const position *place = position_of(parent);
    const declared_field *end = place->struct_type->fields + place->struct_type->field_count;
    cursor in = {place->next, place->bytes_left, false};
    for (const declared_field *field = end - place->left; field < end; field++) {
        if (field->name[0] == name[0] && strcmp(field->name, name) == 0) {
            read_field(place->chunk, field, &in, &child);
            break;
        }
        skip_field(&in, field);
    }
    if (in.failed) {
        make_null(&child, NULL);
    }
    return child;
}

const void *tenure_value_constant(const tenure_value *value) {
    return value->kind == TENURE_VALUE_STRUCT ? position_of(value)->constant : NULL;
}
