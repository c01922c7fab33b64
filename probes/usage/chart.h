/* Snapshots of usage as text, for `tenure usage` and for an embedder's own report alike. */
#pragma once

#include <tenure_probes.h>

enum { METRIC_COUNT = TENURE_METRIC_SHARED + 1, USAGE_LINE_SIZE = 1024 };

#define ALL_METRICS (TENURE_METRIC_BIT(METRIC_COUNT) - 1)

extern const char *const metric_names[METRIC_COUNT];

typedef struct line_sink {
    void (*take)(void *context, const char *line);
    void *context;
} line_sink;

/* One line about the metrics in the mask. */
void describe_usage(char line[USAGE_LINE_SIZE], const char *profiler, const tenure_usage *usage,
                    uint64_t metrics);

void put_usage_heading(line_sink sink, const char *name, size_t shown, uint64_t taken);

/* Where the snapshots were taken, and then a chart for each metric in the mask. Of more than
 * `max_rows`, which is at least 2, it shows only the charts, and a choice of rows. */
void draw_usage(line_sink sink, const tenure_usage *rows, size_t count, size_t max_rows,
                uint64_t metrics);
