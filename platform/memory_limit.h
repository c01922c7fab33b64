/* How much more memory the process can have. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct group_memory {
    uint64_t limit;   /* 0 if there is none, or it cannot be read */
    uint64_t used;    /* without the file cache, which gives way */
    uint64_t room;    /* until it or any ancestor is throttled or full; UINT64_MAX if never */
    bool dies_as_one; /* the OOM killer takes the whole of the process's cgroup or an ancestor */
} group_memory;

/* Of the process's cgroup or the ancestor that has the least room left. */
group_memory tightest_memory_group(void);

/* Each is UINT64_MAX if there is no such limit, or it is not known. */
uint64_t room_in_machine(void);
uint64_t room_to_commit(void); /* for mappings, touched or not */
