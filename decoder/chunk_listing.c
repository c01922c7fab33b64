#include "decoder/chunk_listing.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

#include "base/offline/text.h"
#include "decoder/chunk_summary.h"
#include "decoder/escapes.h"
#include "decoder/jvm_events.h"
#include "decoder/mapped_file.h"
#include "format/escapes.h"
#include "format/layout.h"
#include "platform/os.h"
#include "platform/text_file.h"

enum { MAX_FAULTS_IN_A_FILE = 100 };

void note_problem(tenure_reader *reader, const char *path, size_t offset, const char *fault) {
    char *line = offset ? format_string("the chunk at byte %zu of %s %s", offset, path, fault)
                        : format_string("%s %s", path, fault);
    APPEND(reader->problems) = own(&reader->owned, valid_utf8(line));
    free(line);
}

static void note_system_error(tenure_reader *reader, const char *path, int error) {
    note_problem(reader, path, 0, own(&reader->owned, unreadable_fault(error)));
}

/* Another recorder's chunks count as one process for each file. */
static void describe_foreign_chunk(const tenure_reader *reader, const raw_chunk *chunk,
                                   found_chunk *found) {
    const found_chunk *before = ITEM_OR_NULL(reader->chunks, reader->chunks.count - 1);
    bool continues =
        before && before->info.system_path == found->info.system_path && !before->process.is_tenure;
    found->owner = continues ? before->owner
                             : (process_key){.start_unix_ns = chunk->start_unix_ns,
                                             .start_ticks = reader->chunks.count};
    found->process.command = basename(found->info.path);
    found->info.time_s = ((double)chunk->start_unix_ns - (double)found->owner.start_unix_ns +
                          (double)chunk->duration_ns) /
                         1e9;
}

/* Where to go on after a damaged chunk, whose own size may be the damage. */
static size_t next_chunk_start(const mapped_file *file, size_t offset) {
    static const uint8_t start[] = {'F', 'L', 'R', 0, 0, JFR_MAJOR};
    const uint8_t *found =
        memmem(file->bytes + offset + 1, file->size - offset - 1, start, sizeof start);
    return found ? (size_t)(found - file->bytes) : file->size;
}

static void add_file(tenure_reader *reader, const char *path) {
    mapped_file file;
    char *unmapped = map_file(path, &file, &reader->unpacked);
    if (unmapped) {
        note_problem(reader, path, 0, own(&reader->owned, unmapped));
        return;
    }
    const char *kept_path = own(&reader->owned, copy_string(path));
    const char *shown_path = own(&reader->owned, valid_utf8(path));
    for (size_t offset = 0, faults = 0, released = 0; offset < file.size;) {
        released = release_pages(&file, released, offset);
        raw_chunk chunk;
        const char *fault =
            raw_chunk_read(&chunk, file.bytes + offset, file.size - offset, &reader->known_types);
        found_chunk found = {.info = {.path = shown_path,
                                      .system_path = kept_path,
                                      .offset = offset,
                                      .size = chunk.size}};
        if (!fault && chunk.is_tenure) {
            fault = summarize_chunk(&reader->owned, &chunk, &found);
        } else if (!fault) {
            describe_foreign_chunk(reader, &chunk, &found);
            summarize_jvm_chunk(&chunk, &found);
        }
        raw_chunk_free(&chunk);
        if (!fault) {
            if (found.run_id == UNKNOWN_RUN || reader_wants_run(reader, found.run_id)) {
                APPEND(reader->chunks) = found;
            }
            offset += found.info.size;
        } else if (++faults < MAX_FAULTS_IN_A_FILE) {
            note_problem(reader, path, offset, fault);
            offset = next_chunk_start(&file, offset);
        } else {
            note_problem(reader, path, offset, "is one damaged chunk too many: the rest is unread");
            break;
        }
    }
    unmap_file(&file);
}

static void add_deletions(tenure_reader *reader, const char *path) {
    int file = os_open(path, O_RDONLY);
    if (file < 0) {
        note_system_error(reader, path, -file);
        return;
    }
    deletion_log log;
    deletion_log_read(&log, file);
    os_close(file);
    for (size_t i = 0; i < log.count; i++) {
        if (reader_wants_run(reader, log.runs[i].run_id)) {
            deletions_add(&reader->deleted, log.runs[i]);
        }
    }
}

static bool has_chunk_suffix(const char *name) {
    return fnmatch("*" CHUNK_SUFFIX "?(.gz)", name, FNM_EXTMATCH) == 0;
}

static bool is_packed_otherwise(const char *name) {
    return fnmatch("*" CHUNK_SUFFIX ".@(zst|xz|bz2|lz4|lz|lzma|lzo|br|zip|7z|Z)", name,
                   FNM_EXTMATCH) == 0;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Going by its mark, so that not even a damaged chunk of another run counts. */
static bool is_folder_of_other_run(const tenure_reader *reader, FTS *walk) {
    uint64_t run_id = 0;
    const FTSENT *entry = reader->run_id ? fts_children(walk, FTS_NAMEONLY) : NULL;
    while (entry && !parse_run_mark_name(entry->fts_name, &run_id)) {
        entry = entry->fts_link;
    }
    return entry && !reader_wants_run(reader, run_id);
}

void list_chunks(tenure_reader *reader, const char *path) {
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         compare_names);
    if (!walk) {
        note_system_error(reader, path, errno);
        return;
    }
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_named = entry->fts_level == FTS_ROOTLEVEL;
        if (entry->fts_info == FTS_D && is_folder_of_other_run(reader, walk)) {
            fts_set(walk, entry, FTS_SKIP);
        }
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP) {
            continue;
        }
        /* A running process may delete a chunk at any moment. */
        if (entry->fts_errno && (is_named || entry->fts_errno != ENOENT)) {
            note_system_error(reader, entry->fts_path, entry->fts_errno);
        } else if (is_packed_otherwise(entry->fts_name)) {
            note_problem(reader, entry->fts_path, 0,
                         "is compressed, and only gzip is read: unpack it");
        } else if (!is_named && entry->fts_info == FTS_SL && has_chunk_suffix(entry->fts_name)) {
            note_problem(reader, entry->fts_path, 0,
                         "is a link, which is followed only if it is named");
        } else if (entry->fts_info == FTS_F && after_prefix(entry->fts_name, ESCAPES_PREFIX)) {
            const char *fault = read_escapes(reader, entry->fts_path);
            if (fault) {
                note_problem(reader, entry->fts_path, 0, fault);
            }
        } else if (!entry->fts_errno && (is_named || has_chunk_suffix(entry->fts_name))) {
            add_file(reader, entry->fts_path);
        } else if (entry->fts_info == FTS_F && after_prefix(entry->fts_name, DELETION_LOG_PREFIX)) {
            add_deletions(reader, entry->fts_path);
        }
    }
    fts_close(walk);
}
