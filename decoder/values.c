#include "decoder/values.h"

#include <string.h>

enum { MAX_WRAPPERS = 8 };

/* Where a struct or an array has got to. With neither a type nor a field, it lists the events. */
typedef struct position {
    raw_chunk *chunk;
    cursor in;
    const declared_type *struct_type;
    const declared_field *array_field;
    size_t left;          /* fields or elements */
    const void *constant; /* where the struct starts, if it is one */
} position;

_Static_assert(sizeof(position) <= sizeof((tenure_value){0}.position), "must fit");

static tenure_value container(tenure_value_kind kind, const char *type, position place) {
    tenure_value value = {.kind = kind, .type = type};
    memcpy(value.position, &place, sizeof place);
    return value;
}

static tenure_value struct_at(raw_chunk *chunk, const declared_type *type, cursor in,
                              bool is_constant) {
    return container(TENURE_VALUE_STRUCT, type->name,
                     (position){chunk, in, .struct_type = type, .left = type->field_count,
                                .constant = is_constant ? in.next : NULL});
}

tenure_value event_as_value(raw_chunk *chunk, const raw_event *event) {
    return struct_at(chunk, event->type, event->fields, false);
}

tenure_value events_as_value(raw_chunk *chunk) {
    return container(TENURE_VALUE_ARRAY, JFR_EVENT_TYPE,
                     (position){.chunk = chunk, .in = raw_chunk_events(chunk)});
}

static int64_t clamped(__int128 value) {
    return value > INT64_MAX ? INT64_MAX : value < -INT64_MAX ? -INT64_MAX : (int64_t)value;
}

static __int128 in_nanoseconds(const raw_chunk *chunk, __int128 amount, const char *unit) {
    static const struct {
        const char *prefix;
        int64_t nanoseconds;
    } units[] = {{"SECONDS", 1000000000}, {"MILLISECONDS", 1000000}, {"MICROSECONDS", 1000}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strncmp(unit, units[i].prefix, strlen(units[i].prefix)) == 0) {
            return amount * units[i].nanoseconds;
        }
    }
    return strcmp(unit, "TICKS") == 0 ? amount * 1000000000 / chunk->ticks_per_s : amount;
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

static tenure_value primitive_at(raw_chunk *chunk, const declared_field *field, cursor in) {
    type_id type = field->type->known_as;
    tenure_value value = {.type = field->type->name};
    if (type == TYPE_STRING) {
        value.string = raw_chunk_read_string(chunk, &in);
        value.kind = value.string ? TENURE_VALUE_STRING : TENURE_VALUE_NULL;
        return value;
    }
    int64_t bits = (int64_t)read_number(&in, type);
    bool means_nothing = bits == (type == TYPE_INT ? INT32_MIN : INT64_MIN);
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE) {
        value.kind = TENURE_VALUE_REAL;
        memcpy(&value.real, &bits, sizeof value.real);
    } else if (!means_nothing) {
        value.kind = type == TYPE_BOOLEAN ? TENURE_VALUE_BOOLEAN : TENURE_VALUE_INTEGER;
        value.integer = bits;
        apply_unit(chunk, field->unit, &value);
    }
    return value;
}

/* One value of the field, which is one element if it is an array. */
static tenure_value element_at(raw_chunk *chunk, const declared_field *field, cursor in) {
    for (int wrappers = 0; wrappers < MAX_WRAPPERS; wrappers++) {
        const declared_type *type = field->type;
        if (field->is_key && !raw_chunk_find_constant(chunk, type, cursor_varint(&in), &in)) {
            break;
        }
        if (is_primitive(type)) {
            return primitive_at(chunk, field, in);
        }
        if (!type->is_simple || type->field_count != 1 || type->fields->is_array) {
            return struct_at(chunk, type, in, field->is_key);
        }
        field = type->fields;
    }
    return (tenure_value){.type = field->type->name};
}

static const declared_field *field_ahead(const position *place) {
    return &place->struct_type->fields[place->struct_type->field_count - place->left];
}

static bool next_field(position *place, tenure_value *child) {
    const declared_field *field = field_ahead(place);
    place->left--;
    cursor in = place->in;
    skip_field(&place->in, field);
    if (field->is_array) {
        size_t count = cursor_count(&in);
        *child = container(TENURE_VALUE_ARRAY, field->type->name,
                           (position){place->chunk, in, .array_field = field, .left = count});
    } else {
        *child = element_at(place->chunk, field, in);
    }
    child->field = field->name;
    return !place->in.failed;
}

static bool next_element(position *place, tenure_value *child) {
    declared_field element = *place->array_field;
    element.is_array = false;
    *child = element_at(place->chunk, &element, place->in);
    skip_field(&place->in, &element);
    place->left--;
    return !place->in.failed;
}

static bool next_event(position *place, tenure_value *child) {
    for (raw_event event; raw_chunk_next_event(place->chunk, &place->in, &event);) {
        if (event.type) {
            *child = event_as_value(place->chunk, &event);
            return true;
        }
    }
    return false;
}

bool tenure_value_next(tenure_value *parent, tenure_value *child) {
    if (parent->kind != TENURE_VALUE_STRUCT && parent->kind != TENURE_VALUE_ARRAY) {
        return false;
    }
    position place;
    memcpy(&place, parent->position, sizeof place);
    bool found = false;
    if (place.struct_type) {
        found = place.left > 0 && next_field(&place, child);
    } else if (place.array_field) {
        found = place.left > 0 && next_element(&place, child);
    } else {
        found = next_event(&place, child);
    }
    memcpy(parent->position, &place, sizeof place);
    return found;
}

tenure_value tenure_value_field(const tenure_value *parent, const char *name) {
    position place;
    memcpy(&place, parent->position, sizeof place);
    for (; parent->kind == TENURE_VALUE_STRUCT && place.left > 0; place.left--) {
        const declared_field *field = field_ahead(&place);
        tenure_value child;
        if (strcmp(field->name, name) == 0) {
            return next_field(&place, &child) ? child : (tenure_value){.kind = TENURE_VALUE_NULL};
        }
        skip_field(&place.in, field);
    }
    return (tenure_value){.kind = TENURE_VALUE_NULL};
}

const void *tenure_value_constant(const tenure_value *value) {
    position place;
    memcpy(&place, value->position, sizeof place);
    return place.constant;
}
