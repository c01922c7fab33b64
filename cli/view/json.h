/* What the commands' JSON has in common. Its field names are a promise: add to them, and never
 * change one. */
#pragma once

#include <jansson.h>

#include "cli/view/warnings.h"

/* For a variable named `object`. */
#define SET(name, value) json_object_set_new(object, name, value)

json_t *whole(double value);
json_t *whole_if(bool is_known, double value);

/* These give null for NaN, and for no text. */
json_t *whole_or_null(double value);
json_t *real_or_null(double value);
json_t *text_or_null(const char *text);

/* Whole bytes, or seconds. */
json_t *amount_json(measure by, double amount);
json_t *unit_json(measure by);

json_t *frame_json(trace_position position);
json_t *stack_json(tenure_symbolizer *symbolizer, const tenure_trace *trace);

json_t *new_document(const warning_list *warnings);

/* Both free the document. */
void put_document(json_t *document, FILE *out);
void put_document_as_line(json_t *document, FILE *out);
