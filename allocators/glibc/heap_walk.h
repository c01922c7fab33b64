/* Walks the arenas in the clone, and trusts them only if everything adds up. */
#pragma once

#include <tenure_paths.h>

#include "allocators/glibc/block_index.h"

/* Indexes their chunks, and keeps their memory from being taken for roots. Returns NULL, or what is
 * wrong. */
const char *walk_arenas(block_index *index, const arena_head *main_arena, tenure_search *search);
