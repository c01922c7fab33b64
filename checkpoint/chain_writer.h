/* Writes a search's answer into the one chunk that follows it, as JFR's own references. */
#pragma once

#include "holders/search_clone.h"
#include "sampler/view.h"
#include "writer/chunk_writer.h"

/* All zero writes nothing. */
typedef struct path_writer {
    const path_search *search;
    const search_answer *answer;
    chunk_writer *writer;
    uint64_t holder_keys, root_keys; /* what their numbers are added to */
} path_writer;

/* What a sample's records get. */
typedef struct written_path {
    uint64_t object, referrer, root;
    const char *reach;
} written_path;

/* Writes the roots and the holders. */
path_writer path_writer_begin(const path_search *search, chunk_writer *writer);

written_path path_writer_add_sample(const path_writer *paths, const sample *live, size_t slot);

/* Says how the search went for one heap. */
void path_writer_add_heap(const path_writer *paths, uint16_t heap_id);
