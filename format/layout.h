/* The names in a recording's folder:
 *
 *     .tenure-UID               the ledger: one byte for each 4 KiB of that user's chunks
 *     PID-START.request         left by `tenure dump`; the process removes it once it has written
 *     PID-START.paths           the same with --paths; removed once the search has begun
 *     PID-START-N/              a process; N counts its execs, and its restarts of the recording
 *     PID-START-N/TIME-LIVE.jfr a chunk: microseconds since the start, and live KiB
 *     PID-START-N/TIME-LIVE-paths.jfr   one with the answer of a search
 *     PID-START-N/TIME-LIVE-lostKIB-paths.jfr   one whose search found lost memory
 *     PID-START-N/.running      see running_mark.h
 *     PID-START-N/.run-ID       the `tenure run` that it belongs to, as TENURE_RUN tells it
 *     PID-START-N/partial       the chunk being written, which is renamed once it is whole
 *     .escapes-UID              see escapes.h
 *     .deleted-UID              see deletion_log.h; with -reviewed, those that a gate has judged
 *     .review-ID/               takes what the cap evicts of that run, while its gate is waiting
 *     user-UID/                 the same again, for processes that gave up their privileges
 *
 * A recorded process keeps the ledger mapped, which shows its folder in /proc/PID/maps. */
#pragma once

#include "base/phrases.h"
#include "format/run_id.h"
#include "platform/os.h"
#include "platform/process.h"

#define LEDGER_PREFIX ".tenure-"
#define USER_FOLDER_PREFIX "user-"
#define DELETION_LOG_PREFIX ".deleted-"
#define RUN_MARK_PREFIX ".run-"
#define REVIEW_FOLDER_PREFIX ".review-"
#define RUNNING_MARK_NAME ".running"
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
    uint64_t lost_kib; /* rounded up */
} chunk_label;

typedef enum request_kind { REQUEST_CHUNK, REQUEST_PATHS } request_kind;

file_name ledger_name(uint32_t user);
file_name deletion_log_name(uint32_t user);
file_name run_mark_name(uint64_t run_id);
file_name review_folder_name(uint64_t run_id);
file_name user_folder_name(uint32_t user);
file_name request_name(process_identity process, request_kind kind);
file_name process_folder_name(process_folder_label label);
file_name chunk_name(chunk_label label);

/* These accept only what the functions above produce. */
bool parse_process_folder_name(const char *name, process_folder_label *label);
bool parse_run_mark_name(const char *name, uint64_t *run_id);
bool parse_chunk_name(const char *name, chunk_label *label);
bool parse_user_folder_name(const char *name, uint32_t *user);

/* For a file in the root, where others may be able to write: it must be no link, of either kind.
 * Makes it if it is missing. Returns its descriptor, or a negated errno. */
int open_shared_file(const char *path, int flags);

/* Where a process's ledger is now, by its file of mappings in /proc. `folder` is empty if it has
 * none. Returns 0 or a negated errno. */
int find_mapped_ledger(const char *maps_path, char folder[OS_PATH_MAX]);
