/* One process's frames of generated code. A chunk has a method of no module for each call in such
 * code. Frames whose names agree share a function, whichever compiler made them. */
#pragma once

#include <tenure_reader.h>

#include "base/offline/dictionary.h"
#include "decoder/raw_chunk.h"

/* All zero at first. */
typedef struct generated_frames {
    dictionary by_key;
    LIST(struct generated_method *) methods;
} generated_frames;

/* Sets the frame, and keeps its address in order to set it again. Names go into `shared`. */
void generated_frames_add(generated_frames *all, dictionary *shared, raw_chunk *chunk,
                          uint64_t method_key, tenure_frame *frame);

/* A later chunk may know more of a frame than the one that it was read from. */
void generated_frames_rename(generated_frames *all, dictionary *shared, raw_chunk *chunk);

void generated_frames_free(generated_frames *all);
