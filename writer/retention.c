#include "writer/retention.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "base/rounding.h"
#include "writer/pruning.h"

enum { BLOCK_SIZE = 4096, CHUNKS_FOR_A_VERDICT = 24 };

typedef struct stored_process {
    process_folder_label label;
    bool has_ended;
    size_t chunk_count;
    uint64_t blocks;
    uint64_t duration_us;
} stored_process;

typedef struct inventory {
    const recording_folder *folder;
    arena_array processes; /* of stored_process */
    uint64_t blocks, ended_blocks;
    char path[OS_PATH_MAX]; /* of the process's folder that is being listed */
    arena_array chunks;     /* of stored_chunk: those in that folder */
} inventory;

/* Room is made in this order. Ended processes go first, but not wholly while they take under half
 * of the cap: one of them may be the process that was killed, and this one its replacement. */
typedef struct stage {
    size_t keep;
    bool takes_ended;
    bool stops_at_half;
} stage;

static const stage stages[] = {
    {.takes_ended = true, .keep = CHUNKS_FOR_A_VERDICT},
    {.takes_ended = true, .keep = 0, .stops_at_half = true},
    {.takes_ended = false, .keep = CHUNKS_FOR_A_VERDICT},
    {.takes_ended = true, .keep = 0},
    {.takes_ended = false, .keep = 1},
};

static void note_chunk(void *context, const char *name) {
    inventory *found = context;
    stored_chunk chunk = {0};
    char path[OS_PATH_MAX];
    struct stat status;
    if (parse_chunk_name(name, &chunk.label) && os_join_path(path, found->path, name) == 0 &&
        os_stat(path, &status) == 0) {
        chunk.blocks = units_for((size_t)status.st_size, BLOCK_SIZE);
        arena_array_append(&found->chunks, &chunk);
    }
}

static bool is_earlier(const void *a, const void *b) {
    return ((const stored_chunk *)a)->label.time_us < ((const stored_chunk *)b)->label.time_us;
}

/* Leaves the folder's path in `found`. A link is not a folder of ours. */
static bool find_folder(inventory *found, process_folder_label label) {
    struct stat status;
    os_join_path(found->path, found->folder->root, process_folder_name(label).text);
    return os_stat(found->path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_uid == os_user_id() ||
            (status.st_uid == found->folder->first_owner && found->folder->own_name.text[0]));
}

static void list_chunks(inventory *found, process_folder_label label) {
    found->chunks.count = 0;
    if (find_folder(found, label)) {
        os_list_folder(found->path, note_chunk, found);
        arena_array_sort(&found->chunks, is_earlier);
    }
}

static void note_process(void *context, const char *name) {
    inventory *found = context;
    stored_process process = {0};
    if (!parse_process_folder_name(name, &process.label)) {
        return;
    }
    process_folder_label successor = {process.label.process, process.label.count + 1};
    process.has_ended =
        strcmp(name, found->folder->own_name.text) != 0 &&
        (!process_is_running(process.label.process) || find_folder(found, successor));
    list_chunks(found, process.label);
    process.chunk_count = found->chunks.count;
    for (size_t i = 0; i < process.chunk_count; i++) {
        const stored_chunk *chunk = arena_array_at(&found->chunks, i);
        process.blocks += chunk->blocks;
        process.duration_us = chunk->label.time_us;
    }
    found->blocks += process.blocks;
    found->ended_blocks += process.has_ended ? process.blocks : 0;
    arena_array_append(&found->processes, &process);
}

static void prune_process(inventory *found, stored_process *process, uint64_t blocks, size_t keep) {
    char path[OS_PATH_MAX];
    list_chunks(found, process->label);
    choose_chunks_to_prune(found->chunks.items, found->chunks.count, keep ? blocks : UINT64_MAX,
                           keep);
    for (size_t i = 0; i < found->chunks.count; i++) {
        const stored_chunk *chunk = arena_array_at(&found->chunks, i);
        os_join_path(path, found->path, chunk_name(chunk->label).text);
        if (chunk->is_pruned && os_unlink(path) == 0 && chunk->blocks <= process->blocks) {
            process->chunk_count--;
            process->blocks -= chunk->blocks;
            found->blocks -= chunk->blocks;
            found->ended_blocks -= process->has_ended ? chunk->blocks : 0;
        }
    }
    if (keep == 0 && find_folder(found, process->label)) {
        os_join_path(path, found->path, PARTIAL_CHUNK_NAME);
        os_unlink(path);
        os_rmdir(found->path);
    }
}

static bool is_larger(const void *a, const void *b) {
    return ((const stored_process *)a)->blocks > ((const stored_process *)b)->blocks;
}

static bool ran_shorter(const void *a, const void *b) {
    return ((const stored_process *)a)->duration_us < ((const stored_process *)b)->duration_us;
}

static void run_stage(inventory *found, const stage *rule, uint64_t goal) {
    arena_array_sort(&found->processes, rule->keep ? is_larger : ran_shorter);
    for (size_t i = 0; i < found->processes.count && found->blocks > goal; i++) {
        stored_process *process = arena_array_at(&found->processes, i);
        if (rule->stops_at_half && found->ended_blocks <= goal / 2) {
            return;
        }
        if (process->has_ended == rule->takes_ended && process->chunk_count > rule->keep) {
            prune_process(found, process, found->blocks - goal, rule->keep);
        }
    }
}

/* Returns the blocks that are in use afterwards. */
static uint64_t make_room(const recording_folder *folder, uint64_t cap, arena *memory) {
    inventory found = {.folder = folder,
                       .processes = ARENA_ARRAY(memory, stored_process),
                       .chunks = ARENA_ARRAY(memory, stored_chunk)};
    os_list_folder(folder->root, note_process, &found);
    uint64_t goal = found.blocks > cap ? cap - cap / 10 : cap; /* so that listing stays rare */
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        run_stage(&found, &stages[i], goal);
    }
    arena_array_free(&found.processes);
    arena_array_free(&found.chunks);
    return found.blocks;
}

static uint64_t ledger_total(int ledger) {
    struct stat status;
    return os_fstat(ledger, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static int add_to_ledger(int ledger, uint64_t blocks) {
    static const char marks[1024];
    int error = 0;
    for (uint64_t part = 0; blocks > 0 && !error; blocks -= part) {
        part = blocks < sizeof marks ? blocks : sizeof marks;
        error = os_write_at(ledger, marks, part, 0); /* O_APPEND overrides the offset */
    }
    return error;
}

void retention_note_chunk(const recording_folder *folder, uint64_t chunk_size, uint64_t max_disk,
                          arena *memory) {
    int ledger = recording_folder_open_ledger(folder, os_user_id(), O_WRONLY | O_APPEND);
    uint64_t cap = max_disk / BLOCK_SIZE;
    /* With no ledger to go by, count the chunks themselves. */
    bool may_be_over =
        add_to_ledger(ledger, units_for(chunk_size, BLOCK_SIZE)) || ledger_total(ledger) > cap;
    if (may_be_over && os_flock(ledger, LOCK_EX | LOCK_NB) != -EWOULDBLOCK) {
        uint64_t before = ledger_total(ledger);
        uint64_t counted = make_room(folder, cap, memory);
        uint64_t after = ledger_total(ledger);
        os_truncate(ledger, counted + (after > before ? after - before : 0));
        os_flock(ledger, LOCK_UN); /* a child forked meanwhile shares the lock */
    }
    if (ledger >= 0) {
        os_close(ledger);
    }
}
