/* The holders and links of one chunk. They last as long as it is open. */
#pragma once

#include "decoder/catalog.h"

/* All zero is empty. */
typedef struct chunk_paths {
    dictionary holders; /* by their keys, or in a JVM's chunk by their objects */
    owned_memory owned;
} chunk_paths;

/* A holder can be held only by one that was noted before it, so a chain cannot loop. Returns how
 * many holders lie between it and its root. */
size_t paths_note_holder(chunk_paths *paths, catalog *names, raw_chunk *chunk,
                         const holder_record *record);

/* NULL if the object has no holder. */
const tenure_link *paths_link_to(chunk_paths *paths, raw_chunk *chunk, uint64_t object_key);

/* In a JVM's chunk, gives the sample its root and its link, if the event has a path that ends. */
void jvm_paths_follow(chunk_paths *paths, catalog *names, const tenure_value *event,
                      tenure_sample *sample);

void paths_free(chunk_paths *paths);
