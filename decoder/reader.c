/* Sorts a recording's chunks into processes. */
#include "decoder/reader.h"

#include <libgen.h>
#include <string.h>

#include "decoder/chunk_listing.h"
#include "format/layout.h"
#include "format/running_mark.h"
#include "platform/process.h"

static int compare_owners(const process_key *a, const process_key *b) {
    return a->start_unix_ns != b->start_unix_ns ? ORDER(a->start_unix_ns, b->start_unix_ns)
                                                : memcmp(a, b, sizeof *a);
}

static int compare_chunks(const void *a, const void *b) {
    const found_chunk *left = a;
    const found_chunk *right = b;
    int order = compare_owners(&left->owner, &right->owner);
    return order ? order : ORDER(left->info.time_s, right->info.time_s);
}

/* A folder may hold a process's chunks twice: one by one, and joined. */
static void drop_repeats(tenure_reader *reader) {
    found_chunk *chunks = reader->chunks.items;
    size_t kept = 0;
    for (size_t i = 0; i < reader->chunks.count; i++) {
        if (kept == 0 || !chunks[i].process.is_tenure ||
            compare_chunks(&chunks[kept - 1], &chunks[i]) != 0) {
            chunks[kept++] = chunks[i];
        }
    }
    reader->chunks.count = kept;
}

/* Only beside a chunk that is where its process wrote it: others may have been copied there. */
static bool is_marked_running(const found_chunk *last) {
    char *path = realpath(last->info.system_path, NULL);
    const char *folder = path ? dirname(path) : "";
    process_folder_label label;
    bool is_marked = path && parse_process_folder_name(strrchr(folder, '/') + 1, &label) &&
                     (uint64_t)label.process.pid == last->owner.pid &&
                     label.process.start_ticks == last->owner.start_ticks &&
                     running_mark_in(folder) == MARK_HELD;
    free(path);
    return is_marked;
}

static tenure_end end_after(const found_chunk *last, const char *boot_id) {
    if (last->info.end != TENURE_END_NONE) {
        return last->info.end;
    }
    process_identity process = {(int)last->owner.pid, last->owner.start_ticks};
    const char *its_boot = last->owner.boot_id;
    bool may_be_here = !*its_boot || !*boot_id || strcmp(its_boot, boot_id) == 0;
    bool is_running = (may_be_here && process_is_running(process)) || is_marked_running(last);
    return last->process.is_tenure && is_running ? TENURE_END_RUNNING : TENURE_END_CUT;
}

static void group_processes(tenure_reader *reader) {
    char boot_id[BOOT_ID_SIZE];
    process_boot_id(boot_id);
    found_chunk *chunks = reader->chunks.items;
    for (size_t first = 0, end = 0; first < reader->chunks.count; first = end) {
        while (end < reader->chunks.count &&
               compare_owners(&chunks[first].owner, &chunks[end].owner) == 0) {
            end++;
        }
        stored_process process = {.public = chunks[first].process,
                                  .chunks = chunks + first,
                                  .names.shared = &reader->interned};
        process.public.start_unix_ns = chunks[first].owner.start_unix_ns;
        process.public.chunk_count = end - first;
        uint64_t written = chunks[end - 1].earlier_chunks + 1;
        process.public.deleted_chunks = written > end - first ? written - (end - first) : 0;
        process.public.end = end_after(&chunks[end - 1], boot_id);
        APPEND(reader->processes) = process;
    }
    for (size_t i = 0; i < reader->processes.count; i++) {
        const tenure_process *process = &reader->processes.items[i].public;
        for (size_t left = process->chunk_count; left > 0; left--) {
            (chunks++)->info.process = process;
        }
    }
}

tenure_reader *tenure_reader_open(const char *path) {
    return reader_open_run(path, 0);
}

tenure_reader *reader_open_run(const char *path, uint64_t run_id) {
    tenure_reader *reader = NEW(tenure_reader);
    reader->run_id = run_id;
    list_chunks(reader, path);
    if (reader->chunks.count == 0 && reader->problems.count == 0) {
        note_problem(reader, path, 0, "holds no chunks (files that end in .jfr or .jfr.gz)");
    }
    SORT(reader->chunks, compare_chunks);
    drop_repeats(reader);
    group_processes(reader);
    return reader;
}

void tenure_reader_close(tenure_reader *reader) {
    if (!reader) {
        return;
    }
    for (size_t i = 0; i < reader->processes.count; i++) {
        catalog_free(&reader->processes.items[i].names);
    }
    free(reader->processes.items);
    free(reader->chunks.items);
    free(reader->problems.items);
    free(reader->escapes.items);
    metadata_cache_free(&reader->known_types);
    unpacked_file_free(&reader->unpacked);
    dictionary_free(&reader->interned);
    free_owned(&reader->owned);
    free(reader);
}

deletions reader_deletions(const tenure_reader *reader) {
    return reader->deleted;
}

const char *tenure_reader_problem(const tenure_reader *reader, size_t index) {
    return index < reader->problems.count ? reader->problems.items[index] : NULL;
}

const tenure_process *tenure_reader_process(const tenure_reader *reader, size_t index) {
    return index < reader->processes.count ? &reader->processes.items[index].public : NULL;
}

const tenure_chunk_info *tenure_process_chunk(const tenure_process *process, size_t index) {
    return index < process->chunk_count ? &((const stored_process *)process)->chunks[index].info
                                        : NULL;
}

void reader_hide_interpreter(tenure_reader *reader) {
    for (size_t i = 0; i < reader->processes.count; i++) {
        reader->processes.items[i].names.hides_interpreter = true;
    }
}
