/* Chunks in the fast bins and in the threads' caches are free, but look as if they were in use. */
#pragma once

#include <tenure_paths.h>

#include "allocators/glibc/block_index.h"

/* Marks them free in the index of the arenas. Returns NULL, or what is wrong. */
const char *free_cached_chunks(block_index *index, const arena_head *main_arena,
                               tenure_search *search);
