/* Finding malloc's arenas, and holding them still. One thread at a time may use these. */
#pragma once

#include "allocators/glibc/layout.h"

/* Locks every arena, as fork does. Returns NULL, or why it could not, and then holds no lock. */
const char *arenas_lock(void);
void arenas_unlock(void);

/* While they are locked. NULL if an arena has joined the ring since, and may be half changed. */
const arena_head *arenas_first(void);

const arena_body *arena_body_of(const arena_head *arena);
const fast_bins *arena_fast_bins(const arena_head *arena); /* NULL if this glibc has none */
