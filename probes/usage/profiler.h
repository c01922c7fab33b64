/* The embedder's snapshots that await the recording's next chunk. */
#pragma once

#include "writer/chunk_writer.h"

bool profilers_have_unwritten(void);

/* Returns how many have not fitted since the recording began. */
uint64_t profilers_write_unwritten(chunk_writer *writer);

void profilers_forget_unwritten(void);
