/* Large blocks have mappings of their own, and are on no list. Noting each in malloc would cost
 * every call its tail jump, so the clone finds them by their headers. */
#pragma once

#include <tenure_paths.h>

#include "allocators/glibc/block_index.h"
#include "base/rounding.h"
#include "platform/os.h"

static inline uintptr_t mapping_end(const malloc_chunk *mapped) {
    return round_up(chunk_end(mapped), os_page_size());
}

/* Call with the arenas indexed and unlocked. Adds nothing unless the blocks that it finds agree
 * with glibc's own totals: they then stay roots, which can only hide a leak. */
void add_mapped_blocks(block_index *index, tenure_search *search);
