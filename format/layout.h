/* The names in a recording's folder:
 *
 *     .tenure-UID               the ledger: one byte for each 4 KiB of that user's chunks
 *     PID-START.request         left by `tenure dump`; the process removes it once it has written
 *     PID-START.paths           the same with --paths; removed once the search has begun
 *     PID-START-N/              a process; N counts its execs, and its restarts of the recording
 *     PID-START-N/TIME-LIVE.jfr a chunk: microseconds since the start, and live KiB
 *     PID-START-N/TIME-LIVE-paths.jfr   one with the answer of a search
 *     user-UID/                 the same again, for processes that gave up their privileges
 *
 * A recorded process keeps the ledger mapped, which shows its folder in /proc/PID/maps. */
#pragma once

#include "base/phrases.h"
#include "platform/os.h"
#include "platform/process.h"

#define LEDGER_PREFIX ".tenure-"
#define USER_FOLDER_PREFIX "user-"
#define CHUNK_SUFFIX ".jfr"
#define PARTIAL_CHUNK_NAME "partial"

typedef phrase file_name;

typedef struct process_folder_label {
    process_identity process;
    unsigned count;
} process_folder_label;

typedef struct chunk_label {
    uint64_t time_us;
    uint64_t live_kib;
    bool has_search;
} chunk_label;

typedef enum request_kind { REQUEST_CHUNK, REQUEST_PATHS } request_kind;

file_name ledger_name(uint32_t user);
file_name user_folder_name(uint32_t user);
file_name request_name(process_identity process, request_kind kind);
file_name process_folder_name(process_folder_label label);
file_name chunk_name(chunk_label label);

/* These accept only what the functions above produce. */
bool parse_process_folder_name(const char *name, process_folder_label *label);
bool parse_chunk_name(const char *name, chunk_label *label);
bool parse_user_folder_name(const char *name, uint32_t *user);

/* Where a process's ledger is now, by its file of mappings in /proc. `folder` is empty if it has
 * none. Returns 0 or a negated errno. */
int find_mapped_ledger(const char *maps_path, char folder[OS_PATH_MAX]);
