#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "cli/print_events.h"
#include "cli/terminal.h"

typedef struct printer {
    FILE *out;
    int values_left;
} printer;

static void put_time(int64_t unix_ns, FILE *out) {
    int64_t nanoseconds = (unix_ns % 1000000000 + 1000000000) % 1000000000;
    time_t seconds = unix_ns / 1000000000 - (unix_ns % 1000000000 < 0);
    struct tm parts;
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&seconds, &parts));
    fprintf(out, "%s.%06" PRId64 "Z", date, nanoseconds / 1000);
}

static void put_integer(const tenure_value *value, FILE *out) {
    switch (value->unit) {
    case TENURE_UNIT_UNIX_NANOSECONDS:
        put_time(value->integer, out);
        break;
    case TENURE_UNIT_NANOSECONDS:
        fprintf(out, "%.6f s", (double)value->integer / 1e9);
        break;
    case TENURE_UNIT_ADDRESS:
        fprintf(out, "0x%" PRIx64, (uint64_t)value->integer);
        break;
    default:
        fprintf(out, "%" PRId64 "%s", value->integer,
                value->unit == TENURE_UNIT_BYTES ? " bytes" : "");
    }
}

static void put_string_field(const tenure_value *parent, const char *name, FILE *out) {
    tenure_value field = tenure_value_field(parent, name);
    put_text(out, field.string ? field.string : "?");
}

static void put_frame(const tenure_value *frame, FILE *out) {
    tenure_value method = tenure_value_field(frame, "method");
    tenure_value class = tenure_value_field(&method, "type");
    int64_t line = tenure_value_field(frame, "lineNumber").integer;
    put_string_field(&method, "name", out);
    fputs(" in ", out);
    put_string_field(&class, "name", out);
    if (line > 0) {
        fprintf(out, ", line %" PRId64, line);
    } else {
        fprintf(out, " at 0x%" PRIx32,
                (uint32_t)tenure_value_field(frame, "bytecodeIndex").integer);
    }
}

/* The types that every event refers to take one line each. */
static bool put_in_brief(const tenure_value *value, FILE *out) {
    if (strcmp(value->type, "jdk.types.StackFrame") == 0) {
        put_frame(value, out);
    } else if (strcmp(value->type, "java.lang.Class") == 0) {
        put_string_field(value, "name", out);
    } else if (strcmp(value->type, "java.lang.Thread") == 0) {
        put_string_field(value, "osName", out);
        fprintf(out, " (id %" PRId64 ")", tenure_value_field(value, "osThreadId").integer);
    } else {
        return false;
    }
    return true;
}

static void put_value(printer *state, tenure_value value, int depth);

static void put_children(printer *state, tenure_value parent, int depth) {
    const char *brackets = parent.kind == TENURE_VALUE_STRUCT ? "{}" : "[]";
    fprintf(state->out, "%c\n", brackets[0]);
    for (tenure_value child; tenure_value_next(&parent, &child);) {
        fprintf(state->out, "%*s", 2 * (depth + 1), "");
        if (depth == MAX_PRINTED_DEPTH || --state->values_left < 0) {
            fputs("...\n", state->out);
            break;
        }
        if (child.field) {
            put_text(state->out, child.field);
            fputs(" = ", state->out);
        }
        put_value(state, child, depth + 1);
        fputc('\n', state->out);
    }
    fprintf(state->out, "%*s%c", 2 * depth, "", brackets[1]);
}

static void put_value(printer *state, tenure_value value, int depth) {
    FILE *out = state->out;
    if (value.kind == TENURE_VALUE_NULL) {
        fputs("null", out);
    } else if (value.kind == TENURE_VALUE_BOOLEAN) {
        fputs(value.integer ? "true" : "false", out);
    } else if (value.kind == TENURE_VALUE_INTEGER) {
        put_integer(&value, out);
    } else if (value.kind == TENURE_VALUE_REAL) {
        fprintf(out, "%.9g", value.real);
    } else if (value.kind == TENURE_VALUE_STRING) {
        fputc('"', out);
        put_text(out, value.string);
        fputc('"', out);
    } else if (value.kind == TENURE_VALUE_ARRAY || !put_in_brief(&value, out)) {
        put_children(state, value, depth);
    }
}

void print_event_text(tenure_value event, FILE *out) {
    put_text(out, event.type);
    fputc(' ', out);
    put_children(&(printer){out, MAX_PRINTED_VALUES}, event, 0);
    fputs("\n\n", out);
}
