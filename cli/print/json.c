/* Written as it goes, since a tree of each event would take most of the time. */
#include <jansson.h>
#include <math.h>

#include "cli/print/events.h"

/* Takes over the value. */
static void add_encoded(print_buffer *out, json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    add_plain(out, text ? text : "null");
    free(text);
    json_decref(value);
}

void add_json_string(print_buffer *out, const char *text) {
    add_plain(out, "\"");
    if (add_if_harmless(out, text)) {
        add_plain(out, "\"");
    } else {
        out->size--; /* the library adds its own quotes */
        add_encoded(out, json_string(text));
    }
}

static void add_value(print_buffer *out, tenure_value *value, int depth);

static void add_children(print_buffer *out, tenure_value *parent, int depth) {
    const char *brackets = parent->kind == TENURE_VALUE_STRUCT ? "{}" : "[]";
    add_bytes(out, brackets, 1);
    const char *separator = "";
    for (tenure_value child; !is_too_far(out, depth) && tenure_value_next(parent, &child);
         separator = ",") {
        add_plain(out, separator);
        if (child.field) {
            add_json_string(out, child.field);
            add_plain(out, ":");
        }
        add_value(out, &child, depth + 1);
    }
    add_bytes(out, brackets + 1, 1);
}

static void add_value(print_buffer *out, tenure_value *value, int depth) {
    switch (value->kind) {
    case TENURE_VALUE_BOOLEAN:
        add_plain(out, value->integer ? "true" : "false");
        break;
    case TENURE_VALUE_INTEGER:
        add_integer(out, value->integer);
        break;
    case TENURE_VALUE_REAL:
        add_encoded(out, isfinite(value->real) ? json_real(value->real) : json_null());
        break;
    case TENURE_VALUE_STRING:
        add_json_string(out, value->string);
        break;
    case TENURE_VALUE_STRUCT:
    case TENURE_VALUE_ARRAY:
        add_remembered(out, value, depth, add_children);
        break;
    default:
        add_plain(out, "null");
    }
}

void print_event_json(print_buffer *out, tenure_value *event) {
    add_plain(out, "{\"type\":");
    add_json_string(out, event->type);
    add_plain(out, ",\"values\":");
    add_children(out, event, 0);
    add_plain(out, "}");
    end_event(out);
}
