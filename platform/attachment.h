/* What `tenure attach` and `tenure detach` know of the preloaded library: one exported struct,
 * which they read in the process's memory, and whose functions they have one of its threads call.
 */
#pragma once

#include <stdint.h>

#define ATTACHMENT_SYMBOL "tenure_attachment"
#define DETACHING_THREAD "tenure-detach"

/* A library stays loaded for good, so a later command may meet it. Raise this with any change. */
enum { ATTACHMENT_VERSION = 1 };

typedef enum attachment_state {
    ATTACHMENT_OFF,
    ATTACHMENT_CHANGING,
    ATTACHMENT_ON,
    ATTACHMENT_STOPPED, /* but its calls still pass through the hooks */
} attachment_state;

typedef struct attachment_block {
    uint32_t version; /* 0 until the library's constructor has run */
    _Atomic uint32_t state;
    uint64_t run_id;
    int64_t attached_pid; /* as that process knows itself; 0 if it was recorded from its start */

    /* `library` is what programs that it starts can preload, or NULL. Returns a tenure_status. */
    int (*attach)(const char *options, uint64_t run_id, const char *library);

    /* The two steps of a detach, which return a tenure_status. The first returns at once, and the
     * state is ATTACHMENT_CHANGING until its thread has written the last chunk. */
    int (*stop)(void);
    int (*unhook)(void);

    char error[256]; /* of the latest of those, or empty */
} attachment_block;
