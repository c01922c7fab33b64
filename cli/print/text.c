#include <math.h>
#include <time.h>

#include "cli/print/events.h"
#include "cli/terminal/terminal.h"

enum { BILLION = 1000000000, MILLION = 1000000 };

/* In place of a depth, for a method as a frame names it. */
enum { IN_A_FRAME = -1 };

static void add_text(print_buffer *out, const char *text) {
    if (!add_if_harmless(out, text)) {
        char *safe = printable(text);
        add_plain(out, safe);
        free(safe);
    }
}

static void add_time(print_buffer *out, int64_t unix_ns) {
    time_t seconds = unix_ns / BILLION - (unix_ns % BILLION < 0);
    struct tm at;
    gmtime_r(&seconds, &at);
    add_integer(out, 1900 + at.tm_year);
    const int parts[] = {at.tm_mon + 1, at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        add_bytes(out, &"--T::"[i], 1);
        add_digits(out, (uint64_t)parts[i], 2);
    }
    add_plain(out, ".");
    add_digits(out, (uint64_t)(unix_ns % BILLION + BILLION) % BILLION / 1000, 6);
    add_plain(out, "Z");
}

static void add_duration(print_buffer *out, int64_t nanoseconds) {
    uint64_t microseconds = ((uint64_t)llabs(nanoseconds) + 500) / 1000;
    add_bytes(out, "-", nanoseconds < 0);
    add_digits(out, microseconds / MILLION, 1);
    add_plain(out, ".");
    add_digits(out, microseconds % MILLION, 6);
    add_plain(out, " s");
}

/* To nine digits. Every sample has two fractions, which are worth a way round printf. */
static void add_real(print_buffer *out, double value) {
    if (!(value >= 0.001 && value < 0.999)) {
        add_plain(out, make_phrase("%.9g", value).text);
        return;
    }
    int zeros = (value < 0.1) + (value < 0.01);
    add_plain(out, "0.");
    add_digits(out, (uint64_t)llrint(value * (const double[]){1e9, 1e10, 1e11}[zeros]), 9 + zeros);
    while (out->text[out->size - 1] == '0') {
        out->size--;
    }
}

static void add_amount(print_buffer *out, const tenure_value *value) {
    switch (value->unit) {
    case TENURE_UNIT_UNIX_NANOSECONDS:
        add_time(out, value->integer);
        break;
    case TENURE_UNIT_NANOSECONDS:
        add_duration(out, value->integer);
        break;
    case TENURE_UNIT_ADDRESS:
        add_hexadecimal(out, (uint64_t)value->integer);
        break;
    default:
        add_integer(out, value->integer);
        add_plain(out, value->unit == TENURE_UNIT_BYTES ? " bytes" : "");
    }
}

static void add_string_field(print_buffer *out, const tenure_value *parent, const char *name) {
    tenure_value field = tenure_value_field(parent, name);
    add_text(out, field.string ? field.string : "?");
}

static void add_method(print_buffer *out, tenure_value *method, int depth) {
    (void)depth;
    tenure_value class = tenure_value_field(method, "type");
    add_string_field(out, method, "name");
    add_plain(out, " in ");
    add_string_field(out, &class, "name");
}

static void add_frame(print_buffer *out, const tenure_value *frame) {
    tenure_value method = tenure_value_field(frame, "method");
    int64_t line = tenure_value_field(frame, "lineNumber").integer;
    add_remembered(out, &method, IN_A_FRAME, add_method);
    if (line > 0) {
        add_plain(out, ", line ");
        add_integer(out, line);
    } else {
        add_plain(out, " at ");
        add_hexadecimal(out, (uint32_t)tenure_value_field(frame, "bytecodeIndex").integer);
    }
}

static void add_value(print_buffer *out, tenure_value *value, int depth);

static void add_indent(print_buffer *out, int depth) {
    memset(add_space(out, 2 * (size_t)depth), ' ', 2 * (size_t)depth);
}

static void add_children(print_buffer *out, tenure_value *parent, int depth) {
    bool is_struct = parent->kind == TENURE_VALUE_STRUCT;
    add_plain(out, is_struct ? "{\n" : "[\n");
    for (tenure_value child; tenure_value_next(parent, &child);) {
        add_indent(out, depth + 1);
        if (is_too_far(out, depth)) {
            add_plain(out, "...\n");
            break;
        }
        if (child.field) {
            add_text(out, child.field);
            add_plain(out, " = ");
        }
        add_value(out, &child, depth + 1);
        add_plain(out, "\n");
    }
    add_indent(out, depth);
    add_plain(out, is_struct ? "}" : "]");
}

/* The types that every event refers to take one line each. */
static void add_struct(print_buffer *out, tenure_value *value, int depth) {
    if (strcmp(value->type, "jdk.types.StackFrame") == 0) {
        add_frame(out, value);
    } else if (strcmp(value->type, "java.lang.Class") == 0) {
        add_string_field(out, value, "name");
    } else if (strcmp(value->type, "java.lang.Thread") == 0) {
        /* A virtual thread has no name in the system. */
        add_string_field(out, value,
                         tenure_value_field(value, "javaName").string ? "javaName" : "osName");
        add_plain(out, " (id ");
        add_integer(out, tenure_value_field(value, "osThreadId").integer);
        add_plain(out, ")");
    } else {
        add_children(out, value, depth);
    }
}

static void add_value(print_buffer *out, tenure_value *value, int depth) {
    switch (value->kind) {
    case TENURE_VALUE_BOOLEAN:
        add_plain(out, value->integer ? "true" : "false");
        break;
    case TENURE_VALUE_INTEGER:
        add_amount(out, value);
        break;
    case TENURE_VALUE_REAL:
        add_real(out, value->real);
        break;
    case TENURE_VALUE_STRING:
        add_plain(out, "\"");
        add_text(out, value->string);
        add_plain(out, "\"");
        break;
    case TENURE_VALUE_STRUCT:
        add_remembered(out, value, depth, add_struct);
        break;
    case TENURE_VALUE_ARRAY:
        add_children(out, value, depth);
        break;
    default:
        add_plain(out, "null");
    }
}

void print_event_text(print_buffer *out, tenure_value *event) {
    add_text(out, event->type);
    add_plain(out, " ");
    add_children(out, event, 0);
    add_plain(out, "\n\n");
    end_event(out);
}
