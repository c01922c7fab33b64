#include "cli/view/json.h"

#include <math.h>
#include <string.h>

json_t *whole(double value) {
    return json_integer(llround(fmax(fmin(value, 0x1p62), -0x1p62)));
}

json_t *whole_if(bool is_known, double value) {
    return is_known ? whole(value) : json_null();
}

json_t *frame_json(trace_position position) {
    const tenure_location *location = position.location;
    const tenure_module *module = position_module(position);
    uint64_t address = tenure_trace_frame(position.trace, position.frame)->address;
    return json_pack(
        "{s:s, s:s?, s:s?, s:o, s:b, s:s?, s:o, s:b}", "function", location->function, "module",
        module ? module->name : NULL, "file", location->path ? basename(location->path) : NULL,
        "line", whole_if(location->line, location->line), "unloaded", module && module->is_unloaded,
        "path", location->path, "address", whole_if(module && !module->is_source, (double)address),
        "inlined", location->inlined_into != NULL);
}

json_t *stack_json(tenure_symbolizer *symbolizer, const tenure_trace *trace) {
    json_t *frames = json_array();
    for (trace_position at = trace_innermost(symbolizer, trace); at.location;
         at = trace_caller(symbolizer, at)) {
        json_array_append_new(frames, frame_json(at));
    }
    return frames;
}

json_t *whole_or_null(double value) {
    return whole_if(!isnan(value), value);
}

json_t *real_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *text_or_null(const char *text) {
    return text && *text ? json_string(text) : json_null();
}

json_t *amount_json(measure by, double amount) {
    return by == BY_WAIT ? json_real(amount) : whole(amount);
}

json_t *unit_json(measure by) {
    return json_string(by == BY_WAIT ? "seconds" : "bytes");
}

json_t *new_document(const warning_list *warnings) {
    json_t *listed = json_array();
    for (size_t i = 0; i < warnings->count; i++) {
        json_array_append_new(listed, json_string(warnings->items[i]));
    }
    return json_pack("{s:i, s:o}", "schema", 1, "warnings", listed);
}

static void put_in_layout(json_t *document, size_t layout, FILE *out) {
    json_dumpf(document, out, layout | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(document);
}

void put_document(json_t *document, FILE *out) {
    put_in_layout(document, JSON_INDENT(2), out);
}

void put_document_as_line(json_t *document, FILE *out) {
    put_in_layout(document, JSON_COMPACT, out);
}
