#include "writer/eviction.h"

#include <errno.h>
#include <fcntl.h>

#include "base/rounding.h"
#include "format/deletion_log.h"

/* Of the limit. What costs no verdict goes further, so that listing the folders stays rare. */
#define USUAL_GOAL 0.9
#define GOAL_AT_A_COST 0.98

enum { OVERSIZE_FACTOR = 3 };

typedef struct stage {
    bool takes_ended;
    size_t keep; /* chunks; with 0, whole processes go */
    bool costs_evidence;
    double ended_share; /* of the limit, which ended processes may keep for now */
    bool drops_oversized;
} stage;

typedef struct eviction {
    inventory *found;
    uint64_t oversized_blocks; /* from which a chunk was written when shares were much larger */
    bool is_volume_full;
    deletion_log log;
} eviction;

static void release_blocks(inventory *found, stored_process *process, uint64_t blocks) {

    process->blocks -= blocks;
    found->blocks -= blocks;
    found->ended_blocks -= process->has_ended ? blocks : 0;
}

static bool remove_file(const inventory *found, const char *name) {
    char path[OS_PATH_MAX];
    os_join_path(path, found->path, name);
    int error = os_unlink(path);
    return !error || error == -ENOENT;
}

static void remove_pruned(inventory *found, stored_process *process) {
    for (size_t i = 0; i < found->chunks.count; i++) {
        const stored_chunk *chunk = arena_array_at(&found->chunks, i);
        if (chunk->is_pruned && remove_file(found, chunk_name(chunk->label).text)) {
            process->chunk_count--;
            release_blocks(found, process, chunk->blocks);
        }
    }
}

static bool is_awaited(const eviction *pass, const stored_process *process,
                       char path[OS_PATH_MAX]) {
    return !pass->is_volume_full &&
           recording_folder_find_review(pass->found->folder, process->run_id, path);
}

static void evict_process(eviction *pass, stored_process *process) {
    inventory *found = pass->found;
    char path[OS_PATH_MAX];
    if (is_awaited(pass, process, path) &&
        os_join_path(path, path, process_folder_name(process->label).text) == 0 &&
        os_rename(found->path, path) == 0) {
        process->chunk_count = 0;
        release_blocks(found, process, process->blocks);
        return;
    }
    size_t count = found->chunks.count;
    choose_chunks_to_prune(found->chunks.items, count, UINT64_MAX, 0);
    remove_pruned(found, process);
    remove_file(found, PARTIAL_CHUNK_NAME);
    remove_file(found, RUNNING_MARK_NAME);
    remove_file(found, run_mark_name(process->run_id).text);
    os_rmdir(found->path);
    if (process->chunk_count == 0) {
        release_blocks(found, process, 1);
        deletion_log_add(&pass->log, (deletions){process->run_id, 1, count, process->has_evidence,
                                                 process->lost_kib > 0});
    }
}

/* They would leave no room for the smaller ones that now follow. */
static void choose_oversized(const eviction *pass) {
    stored_chunk *chunks = pass->found->chunks.items;
    for (size_t i = 0; i + 1 < pass->found->chunks.count; i++) {
        chunks[i].is_pruned =
            chunks[i].blocks >= pass->oversized_blocks && !chunks[i].label.has_search;
    }
}

static bool is_larger(const void *a, const void *b) {
    return ((const stored_process *)a)->blocks > ((const stored_process *)b)->blocks;
}

static bool is_worth_less(const void *first, const void *second) {
    const stored_process *a = first;
    const stored_process *b = second;
    uint64_t a_kib = a->lost_kib + a->risen_kib;
    uint64_t b_kib = b->lost_kib + b->risen_kib;
    return a->has_evidence != b->has_evidence ? b->has_evidence
           : a_kib != b_kib                   ? a_kib < b_kib
                                              : a->duration_us < b->duration_us;
}

static bool applies_to(const eviction *pass, const stage *rule, const stored_process *process) {
    char path[OS_PATH_MAX];
    if (process->has_ended != rule->takes_ended || process->chunk_count <= rule->keep) {
        return false;
    }
    return rule->keep == 0
               ? rule->costs_evidence || !process->has_evidence
               : rule->keep >= MIN_CHUNKS_FOR_A_VERDICT || !is_awaited(pass, process, path);
}

static void run_stage(eviction *pass, const stage *rule, double limit) {
    inventory *found = pass->found;
    uint64_t goal = (uint64_t)((rule->costs_evidence ? GOAL_AT_A_COST : USUAL_GOAL) * limit);
    arena_array_sort(&found->processes, rule->keep ? is_larger : is_worth_less);
    for (size_t i = 0; i < found->processes.count && found->blocks > goal &&
                       (double)found->ended_blocks >= rule->ended_share * limit;
         i++) {
        stored_process *process = arena_array_at(&found->processes, i);
        if (!applies_to(pass, rule, process) || !inventory_list_chunks(found, process) ||
            found->blocks <= goal) {
            continue;
        }
        if (rule->keep == 0) {
            evict_process(pass, process);
            continue;
        }
        if (rule->drops_oversized) {
            choose_oversized(pass);
        } else {
            choose_chunks_to_prune(found->chunks.items, found->chunks.count, found->blocks - goal,
                                   rule->keep);
        }
        remove_pruned(found, process);
    }
}

void evict(inventory *found, uint64_t limit, const disk_share *share, bool is_volume_full) {
    /* One of the ended processes may be the one that was killed, and this one its replacement. */
    const stage stages[] = {
        {.takes_ended = true, .keep = CHUNKS_FOR_A_VERDICT},
        {.takes_ended = true, .ended_share = 0.5},
        {.keep = disk_share_chunk_count(share)},
        {.takes_ended = true},
        {.takes_ended = true, .keep = MIN_CHUNKS_FOR_A_VERDICT},
        {.takes_ended = true, .costs_evidence = true, .ended_share = 0.125},
        {.keep = MIN_CHUNKS_FOR_A_VERDICT, .costs_evidence = true},
        {.keep = 1, .costs_evidence = true, .drops_oversized = true},
        {.takes_ended = true, .costs_evidence = true},
        {.keep = 1, .costs_evidence = true},
    };
    uint64_t usual_blocks = units_for(disk_share_chunk_size(share, false), DISK_BLOCK_SIZE);
    eviction pass = {.found = found,
                     .oversized_blocks = OVERSIZE_FACTOR * (usual_blocks + 1),
                     .is_volume_full = is_volume_full};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        run_stage(&pass, &stages[i], (double)limit);
    }
    int file =
        pass.log.count == 0
            ? -1
            : recording_folder_open_file(found->folder, deletion_log_name(os_user_id()), O_RDWR);
    if (file >= 0) {
        deletion_log_append(&pass.log, file);
        os_close(file);
    }
}

void prune_own_chunks(const recording_folder *folder, const disk_share *share, arena *memory) {
    inventory found;
    inventory_init(&found, folder, memory);
    stored_process own = {0};
    uint64_t goal = disk_share_kept_blocks(share);
    if (parse_process_folder_name(folder->own_name.text, &own.label) &&
        inventory_list_chunks(&found, &own) && own.blocks > goal) {
        choose_chunks_to_prune(found.chunks.items, own.chunk_count, own.blocks - goal,
                               disk_share_chunk_count(share));
        remove_pruned(&found, &own);
    }
    inventory_free(&found);
}
