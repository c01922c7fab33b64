/* Any event's fields as tenure_value, decoded one at a time as they are asked for. */
#pragma once

#include <tenure_reader.h>

#include "decoder/raw_chunk.h"

tenure_value events_as_value(raw_chunk *chunk);
