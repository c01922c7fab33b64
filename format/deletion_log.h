/* The file that counts the processes which the disk cap has deleted, for each run. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_LOGGED_RUNS = 100 };

typedef struct deletions {
    uint64_t run_id; /* 0 if it is unknown, or has been pushed out by later runs */
    uint64_t processes, chunks;
    uint64_t unjudged; /* those processes in which a report might have found something */
    uint64_t losing;   /* those of them that had lost memory */
} deletions;

typedef struct deletion_log {
    size_t count;
    deletions runs[MAX_LOGGED_RUNS];
} deletion_log;

void deletion_log_read(deletion_log *log, int file);
void deletion_log_append(const deletion_log *more, int file); /* to what the file has */
void deletion_log_add(deletion_log *log, deletions more);

void deletions_add(deletions *total, deletions more);
