#include "format/deletion_log.h"

#include <string.h>

#include "platform/os.h"

void deletion_log_read(deletion_log *log, int file) {
    long size = os_read_at(file, log->runs, sizeof log->runs, 0);
    log->count = size > 0 ? (size_t)size / sizeof *log->runs : 0;
}

void deletion_log_append(const deletion_log *more, int file) {
    deletion_log log;
    deletion_log_read(&log, file);
    for (size_t i = 0; i < more->count; i++) {
        deletion_log_add(&log, more->runs[i]);
    }
    os_write_at(file, log.runs, log.count * sizeof *log.runs, 0);
}

void deletions_add(deletions *total, deletions more) {
    total->processes += more.processes;
    total->chunks += more.chunks;
    total->unjudged += more.unjudged;
    total->losing += more.losing;
}

void deletion_log_add(deletion_log *log, deletions more) {
    for (size_t i = 0; i < log->count; i++) {
        if (log->runs[i].run_id == more.run_id) {
            deletions_add(&log->runs[i], more);
            return;
        }
    }
    if (log->count == MAX_LOGGED_RUNS) {
        deletions_add(&log->runs[1], log->runs[0]);
        log->runs[1].run_id = 0;
        memmove(log->runs, log->runs + 1, --log->count * sizeof *log->runs);
    }
    log->runs[log->count++] = more;
}
