/* A ring of the latest snapshots, in its own mapping. It takes no lock. All zero is closed. */
#pragma once

#include <tenure_probes.h>

enum { USAGE_TEXT_SIZE = 64, DEFAULT_SNAPSHOTS = 1024 };

typedef struct kept_usage {
    tenure_usage usage; /* without its texts */
    int64_t taken_ns;   /* on the monotonic clock */
    int thread_id;      /* 0 if it is of the process */
    char profiler[USAGE_TEXT_SIZE], title[USAGE_TEXT_SIZE], file[USAGE_TEXT_SIZE];
} kept_usage;

typedef struct usage_log {
    kept_usage *ring;
    size_t capacity;
    uint64_t added;
} usage_log;

bool usage_log_open(usage_log *log, size_t capacity);
void usage_log_close(usage_log *log);
void usage_log_add(usage_log *log, const kept_usage *snapshot);

static inline size_t usage_log_count(const usage_log *log) {
    return log->added < log->capacity ? log->added : log->capacity;
}

/* The oldest is first. */
static inline const kept_usage *usage_log_at(const usage_log *log, size_t index) {
    return &log->ring[(log->added - usage_log_count(log) + index) % log->capacity];
}

/* With texts that point into `snapshot`. */
tenure_usage usage_with_texts(const kept_usage *snapshot);
