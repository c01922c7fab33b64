/* Records CPython's objects as the heap "python", and lends its frames to the other heaps. The
 * preloaded library calls these. In a process with no Python they do next to nothing. */
#pragma once

#include <stdbool.h>

bool python_is_present(void);

/* Call once the recording has started. Calls dlsym. */
void python_start(void);

/* Takes the hooks out again. python_start may follow. */
void python_stop(void);

/* A Python that is loaded late shows itself when it loads its first extension. */
void python_note_dlopen(const void *caller);

/* Python chooses its allocator as it starts, and discards any earlier hook. This waits for that. */
void python_poll(void);

/* For each block given to free that may be a sample. */
void python_note_free(const void *block);
