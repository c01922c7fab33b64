/* Prometheus's text format, for a bounded number of series. A row is a set of labels with a value
 * for each of several gauges. Rows with equal labels are one, so no series comes twice. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "cli/export/numbering.h"

enum { MAX_VALUES = 16, RANK_KEYS = 2 };

typedef struct gauge {
    const char *name, *help;
    enum { GAUGE_SUM, GAUGE_LEAST } merge;

    /* A table's last gauge may have a series, and a value in each row, for each case of a label. */
    const char *label;
    const char *const *cases;
    size_t case_count;
} gauge;

typedef struct series_row {
    const char *labels;
    const char *overflow;      /* the labels that it is summed under if there are too many rows */
    bool is_preferred;         /* to those that are not, whatever their rank */
    double rank[RANK_KEYS];    /* the highest stay, by the first key that differs; these add up */
    double values[MAX_VALUES]; /* NaN if unknown */
} series_row;

/* Set the first two fields, and zero the rest. */
typedef struct series_table {
    const gauge *gauges;
    size_t gauge_count;
    numbering labels;
    LIST(series_row) rows;
    owned_memory owned;
} series_table;

/* `labels`, which may be NULL, and then name="value". The result lasts as long as the table. */
const char *with_label(series_table *table, const char *labels, const char *name,
                       const char *value);

/* The row's strings must last as long as the table. */
void add_row(series_table *table, const series_row *row);

/* Sums all but the `most` highest rows under their overflow labels. */
void bound_rows(series_table *table, size_t limit);

/* Whether a row with those labels is in the table. */
bool has_row(const series_table *table, const char *labels);

void put_series(const series_table *table, FILE *out);
void series_table_free(series_table *table);
