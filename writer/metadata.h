/* The schema as JFR's metadata event, by which any reader decodes the rest of a chunk. */
#pragma once

#include <stdint.h>

/* Writes the event's fields, which fit in MAX_RECORD_SIZE, and returns their end. */
uint8_t *encode_metadata(uint8_t *out);
