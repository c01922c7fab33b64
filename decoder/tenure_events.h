/* The events of one of tenure's own chunks, as samples, totals and thinnings. */
#pragma once

#include "decoder/chains.h"
#include "decoder/records.h"

/* Returns NULL, or what is wrong. The records refer to the other three. */
const char *read_tenure_events(raw_chunk *raw, catalog *names, chunk_paths *paths,
                               chunk_records *records);
