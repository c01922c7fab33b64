/* How much more memory the process can have. */
#pragma once

#include <stdint.h>

typedef struct group_memory {
    uint64_t limit; /* 0 if there is none, or it cannot be read */
    uint64_t used;  /* without the file cache, which gives way */
} group_memory;

/* Of the process's cgroup or the ancestor that has the least room left. */
group_memory tightest_memory_group(void);

/* The less of that room and the machine's. UINT64_MAX if neither is known. */
uint64_t memory_headroom(void);
