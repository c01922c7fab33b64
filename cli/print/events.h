/* One event as it is in its chunk, whatever its type. */
#pragma once

#include "cli/print/buffer.h"

void print_event_text(print_buffer *out, tenure_value *event);
void print_event_json(print_buffer *out, tenure_value *event);

void add_json_string(print_buffer *out, const char *text);
