#include "writer/inventory.h"

#include <string.h>

#include "base/rounding.h"
#include "format/running_mark.h"
#include "writer/disk_share.h"

/* With less than these, the analysis calls no site growing. */
enum { MIN_JUDGED_CHUNKS = 8, SHORTEST_JUDGED_US = 1000000, MIN_RISE_KIB = 32 };

typedef struct listing {
    inventory *found;
    stored_process *process;
} listing;

static void note_file(void *context, const char *name) {
    const listing *list = context;
    stored_chunk chunk = {0};
    uint64_t run_id = 0;
    char path[OS_PATH_MAX];
    struct stat status;
    if (parse_chunk_name(name, &chunk.label) && os_join_path(path, list->found->path, name) == 0 &&
        os_stat(path, &status) == 0) {
        chunk.blocks = units_for((size_t)status.st_size, DISK_BLOCK_SIZE);
        arena_array_append(&list->found->chunks, &chunk);
    } else if (parse_run_mark_name(name, &run_id)) {
        list->process->run_id = run_id;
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

bool inventory_list_chunks(inventory *found, stored_process *process) {
    found->chunks.count = 0;
    if (!find_folder(found, process->label)) {
        return false;
    }
    os_list_folder(found->path, note_file, &(listing){found, process});
    arena_array_sort(&found->chunks, is_earlier);
    uint64_t blocks = 1;
    for (size_t i = 0; i < found->chunks.count; i++) {
        blocks += ((const stored_chunk *)arena_array_at(&found->chunks, i))->blocks;
    }
    found->blocks = found->blocks - process->blocks + blocks;
    found->ended_blocks += process->has_ended ? blocks - process->blocks : 0;
    process->blocks = blocks;
    process->chunk_count = found->chunks.count;
    return true;
}

static void weigh_chunks(stored_process *process, const stored_chunk *chunks, size_t count) {
    uint64_t highest_kib[2] = {0}; /* in each half of the run */

    process->duration_us = count ? chunks[count - 1].label.time_us : 0;
    for (size_t i = 0; i < count; i++) {
        const chunk_label *label = &chunks[i].label;
        uint64_t *highest = &highest_kib[label->time_us > process->duration_us / 2];
        *highest = label->live_kib > *highest ? label->live_kib : *highest;
        process->lost_kib = label->has_search ? label->lost_kib : process->lost_kib;
    }
    bool is_long = process->duration_us >= SHORTEST_JUDGED_US;
    if (is_long && count > 1 && highest_kib[1] >= highest_kib[0] + MIN_RISE_KIB) {
        process->risen_kib = highest_kib[1] - highest_kib[0];
    }
    process->has_evidence =
        process->lost_kib || process->risen_kib || (is_long && count >= MIN_JUDGED_CHUNKS);
}

static void note_process(void *context, const char *name) {
    inventory *found = context;
    stored_process process = {0};
    if (!parse_process_folder_name(name, &process.label) ||
        !inventory_list_chunks(found, &process)) {
        return;
    }
    mark_state mark = running_mark_in(found->path);
    process_folder_label successor = {process.label.process, process.label.count + 1};
    process.has_ended =
        mark != MARK_HELD && strcmp(name, found->folder->own_name.text) != 0 &&
        (!process_is_running(process.label.process) || find_folder(found, successor));
    weigh_chunks(&process, found->chunks.items, found->chunks.count);
    process.has_evidence |= mark != MARK_ABSENT; /* an exit would have removed it */

    found->ended_blocks += process.has_ended ? process.blocks : 0;
    arena_array_append(&found->processes, &process);
}

void inventory_init(inventory *found, const recording_folder *folder, arena *memory) {
    *found = (inventory){.folder = folder,
                         .processes = ARENA_ARRAY(memory, stored_process),
                         .chunks = ARENA_ARRAY(memory, stored_chunk)};
}

void inventory_take(inventory *found, const recording_folder *folder, arena *memory) {
    inventory_init(found, folder, memory);
    os_list_folder(folder->root, note_process, found);
}

void inventory_free(inventory *found) {
    arena_array_free(&found->processes);
    arena_array_free(&found->chunks);
}

typedef struct head_count {
    const char *root;
    uint64_t running;
} head_count;

static void count_if_running(void *context, const char *name) {
    head_count *count = context;
    process_folder_label label;
    char path[OS_PATH_MAX];
    if (parse_process_folder_name(name, &label) && os_join_path(path, count->root, name) == 0) {
        mark_state mark = running_mark_in(path);
        count->running +=
            mark == MARK_HELD || (mark == MARK_NOT_HELD && process_is_running(label.process));
    }
}

uint64_t count_running_processes(const recording_folder *folder) {
    head_count count = {folder->root, 0};
    os_list_folder(folder->root, count_if_running, &count);
    return count.running;
}
