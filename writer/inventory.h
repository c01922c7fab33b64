/* What this user's processes have in a recording's folder, going by the names there. */
#pragma once

#include "base/arena.h"
#include "writer/pruning.h"
#include "writer/recording_folder.h"

typedef struct stored_process {
    process_folder_label label;
    bool has_ended;
    bool has_evidence; /* it lost memory, was killed, or ran for long enough to be judged */
    uint64_t lost_kib, risen_kib;
    size_t chunk_count;
    uint64_t blocks; /* with one for its folder */
    uint64_t duration_us;
    uint64_t run_id;
} stored_process;

typedef struct inventory {
    const recording_folder *folder;
    arena_array processes; /* of stored_process */
    uint64_t blocks, ended_blocks;
    char path[OS_PATH_MAX]; /* of the process's folder that was listed last */
    arena_array chunks;     /* of stored_chunk: those in that folder, in order of time */
} inventory;

/* The first leaves it empty. */
void inventory_init(inventory *found, const recording_folder *folder, arena *memory);
void inventory_take(inventory *found, const recording_folder *folder, arena *memory);
void inventory_free(inventory *found);

/* Also brings the counts up to date, since a running process writes and prunes meanwhile. False if
 * the folder is not this user's own. */
bool inventory_list_chunks(inventory *found, stored_process *process);

/* Of those that have written a chunk, or are about to. This lists none of their folders. */
uint64_t count_running_processes(const recording_folder *folder);
