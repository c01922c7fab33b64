#include <jansson.h>
#include <math.h>

#include "cli/print_events.h"

static json_t *to_json(tenure_value value, int depth, int *values_left);

static json_t *children_to_json(tenure_value parent, int depth, int *values_left) {
    json_t *result = parent.kind == TENURE_VALUE_STRUCT ? json_object() : json_array();
    for (tenure_value child;
         depth < MAX_PRINTED_DEPTH && --*values_left > 0 && tenure_value_next(&parent, &child);) {
        json_t *converted = to_json(child, depth + 1, values_left);
        if (child.field) {
            json_object_set_new(result, child.field, converted);
        } else {
            json_array_append_new(result, converted);
        }
    }
    return result;
}

static json_t *to_json(tenure_value value, int depth, int *values_left) {
    switch (value.kind) {
    case TENURE_VALUE_BOOLEAN:
        return json_boolean(value.integer);
    case TENURE_VALUE_INTEGER:
        return json_integer(value.integer);
    case TENURE_VALUE_REAL:
        return isfinite(value.real) ? json_real(value.real) : json_null();
    case TENURE_VALUE_STRING:
        return json_string(value.string);
    case TENURE_VALUE_STRUCT:
    case TENURE_VALUE_ARRAY:
        return children_to_json(value, depth, values_left);
    default:
        return json_null();
    }
}

void print_event_json(tenure_value event, FILE *out) {
    int values_left = MAX_PRINTED_VALUES;
    json_t *object =
        json_pack("{s:s, s:o}", "type", event.type, "values", to_json(event, 0, &values_left));
    json_dumpf(object, out, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(object);
}
