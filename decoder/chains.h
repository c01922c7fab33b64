/* The holders and links of one chunk. They last as long as it is open. */
#pragma once

#include "decoder/catalog.h"

/* All zero is empty. */
typedef struct chunk_chains {
    dictionary holders;  /* by their keys, or in a JVM's chunk by their objects */
    dictionary holdings; /* of holding_record, by their objects' keys */
    owned_memory owned;
} chunk_chains;

/* A holder can be held only by one that was noted before it, so a chain cannot loop. Returns how
 * many holders lie between it and its root. */
size_t chains_note_holder(chunk_chains *chains, catalog *names, raw_chunk *chunk,
                          const holder_record *record);

void chains_note_holding(chunk_chains *chains, const holding_record *record);

/* All zero if none was noted. */
holding_record chains_holding_of(const chunk_chains *chains, uint64_t object_key);

static inline tenure_family family_in(holding_record holding) {
    return (tenure_family){(uint32_t)holding.family, holding.family_size};
}

/* NULL if the object has no holder. */
const tenure_link *chains_link_to(chunk_chains *chains, raw_chunk *chunk, uint64_t object_key);

/* In a JVM's chunk, gives the sample its root and its link, if the event has a path that ends. */
void jvm_chains_follow(chunk_chains *chains, catalog *names, const tenure_value *event,
                       tenure_sample *sample);

void chains_free(chunk_chains *chains);
