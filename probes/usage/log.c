#include "probes/usage/log.h"

#include "platform/os.h"

bool usage_log_open(usage_log *log, size_t capacity) {
    kept_usage *ring = os_map_sparse(capacity * sizeof *ring);
    *log = (usage_log){ring, ring ? capacity : 0, 0};
    return ring != NULL;
}

void usage_log_close(usage_log *log) {
    usage_log closed = *log;
    *log = (usage_log){0};
    if (closed.ring) {
        os_unmap(closed.ring, closed.capacity * sizeof *closed.ring);
    }
}

void usage_log_add(usage_log *log, const kept_usage *snapshot) {
    if (log->ring) {
        log->ring[log->added % log->capacity] = *snapshot;
    }
    log->added++;
}

tenure_usage usage_with_texts(const kept_usage *snapshot) {
    tenure_usage usage = snapshot->usage;
    usage.title = snapshot->title;
    usage.file = *snapshot->file ? snapshot->file : NULL;
    return usage;
}
