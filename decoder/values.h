/* Any event's fields as tenure_value, decoded one at a time as they are asked for. */
#pragma once

#include <tenure_reader.h>

#include "decoder/raw_chunk.h"

tenure_value events_as_value(raw_chunk *chunk);

/* The event's type must be declared. */
tenure_value event_as_value(raw_chunk *chunk, const raw_event *event);
