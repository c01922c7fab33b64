/* uthash for use inside the host. A function that adds or deletes must have the table's arena in
 * a variable named `memory`. An add that runs out of memory leaves the table as it was. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#define uthash_malloc(size) arena_allocate(memory, size)
#define uthash_free(block, size) arena_free(memory, block, size)
#include <uthash.h>

#define HASH_WAS_ADDED(item) ((item)->hh.tbl != NULL)
