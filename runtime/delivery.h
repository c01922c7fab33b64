/* Calling the embedder's sink and its callback. Both run only on a host's thread, on its own stack,
 * and never from a hook. */
#pragma once

#include "runtime/recorder.h"

static inline bool has_sink(void) {
    return recorder.settings.options.sink != NULL;
}

/* Gives the sink the chunk in `file`, and closes that. Returns 0 or a negated errno. */
int deliver_to_sink(int file, size_t size);

/* Calls after_rotation if there has been a rotation since the last time. Hold no lock. */
void announce_rotation(void);
