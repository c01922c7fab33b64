/* One event as it is in its chunk, whatever its type. */
#pragma once

#include <stdio.h>
#include <tenure_reader.h>

/* Constants can refer to one another without end, so one event is followed only so far. */
enum { MAX_PRINTED_DEPTH = 512, MAX_PRINTED_VALUES = 100000 };

void print_event_text(tenure_value event, FILE *out);
void print_event_json(tenure_value event, FILE *out);
