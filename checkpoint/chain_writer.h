/* Writes a search's answer into the one chunk that follows it, as JFR's own references. */
#pragma once

#include "checkpoint/abridgement.h"
#include "holders/search_clone.h"
#include "writer/chunk_writer.h"

/* All zero writes nothing. */
typedef struct chain_writer {
    const holder_search *search;
    const search_answer *answer;
    abridgement *plan;
    chunk_writer *writer;
    uint64_t holder_keys, root_keys; /* what their numbers are added to */
} chain_writer;

/* What a sample's records get. */
typedef struct written_chain {
    uint64_t object, referrer, root;
    const char *reach;
} written_chain;

chain_writer chain_writer_begin(const holder_search *search, abridgement *plan,
                                chunk_writer *writer);

sample_reach chain_writer_reach(const chain_writer *chains, const sample *live, size_t slot);

/* Also writes its root and its holders, unless an earlier sample has them too. */
written_chain chain_writer_add_sample(const chain_writer *chains, const sample *live, size_t slot);

/* Says how the search went for one heap. */
void chain_writer_add_heap(const chain_writer *chains, uint16_t heap_id);
