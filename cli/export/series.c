#include "cli/export/series.h"

#include <math.h>

#include "cli/terminal/terminal.h"

enum { WIDEST_VALUE = 200 }; /* the name of a template can take pages */

const char *with_label(series_table *table, const char *labels, const char *name,
                       const char *value) {
    char *safe = printable(value ? value : "");
    shorten(safe, WIDEST_VALUE);
    char *quoted = allocate(strlen(safe) + 1, 2);
    char *out = quoted;
    for (const char *at = safe; *at; at++) {
        if (*at == '"' || *at == '\\') {
            *out++ = '\\';
        }
        *out++ = *at;
    }
    char *result =
        format_string("%s%s%s=\"%s\"", labels ? labels : "", labels ? "," : "", name, quoted);
    free(quoted);
    free(safe);
    return own(&table->owned, result);
}

static size_t value_count(const gauge *kind) {
    return kind->label ? kind->case_count : 1;
}

/* fmin gives the one that is known. */
static double merged(const gauge *kind, double a, double b) {
    return kind->merge == GAUGE_LEAST || isnan(a) || isnan(b) ? fmin(a, b) : a + b;
}

void add_row(series_table *table, const series_row *row) {
    size_t number = number_of_text(&table->labels, row->labels);
    if (number == table->rows.count) {
        APPEND(table->rows) = *row;
        return;
    }
    series_row *sum = &table->rows.items[number];
    for (size_t i = 0; i < RANK_KEYS; i++) {
        sum->rank[i] += row->rank[i];
    }
    for (size_t i = 0; i < table->gauge_count; i++) {
        for (size_t j = i; j < i + value_count(&table->gauges[i]); j++) {
            sum->values[j] = merged(&table->gauges[i], sum->values[j], row->values[j]);
        }
    }
}

static int compare_ranks(const void *first, const void *second) {
    const series_row *a = first;
    const series_row *b = second;
    if (a->is_preferred != b->is_preferred) {
        return ORDER(b->is_preferred, a->is_preferred);
    }
    for (size_t i = 0; i < RANK_KEYS; i++) {
        if (a->rank[i] != b->rank[i]) {
            return ORDER(b->rank[i], a->rank[i]);
        }
    }
    return strcmp(a->labels, b->labels);
}

void bound_rows(series_table *table, size_t limit) {
    __auto_type all = table->rows;
    SORT(all, compare_ranks);
    numbering_free(&table->labels);
    *table = (series_table){table->gauges, table->gauge_count, .owned = table->owned};
    for (size_t i = 0; i < all.count; i++) {
        series_row *row = &all.items[i];
        row->labels = i < limit ? row->labels : row->overflow;
        add_row(table, row);
    }
    free(all.items);
}

bool has_row(const series_table *table, const char *labels) {
    for (size_t i = 0; i < table->rows.count; i++) {
        if (strcmp(table->rows.items[i].labels, labels) == 0) {
            return true;
        }
    }
    return false;
}

static void put_gauge(const series_table *table, size_t place, FILE *out) {
    const gauge *kind = &table->gauges[place];
    size_t written = 0;
    for (size_t i = 0; i < value_count(kind); i++) {
        phrase label =
            kind->label ? make_phrase(",%s=\"%s\"", kind->label, kind->cases[i]) : (phrase){""};
        for (size_t j = 0; j < table->rows.count; j++) {
            const series_row *row = &table->rows.items[j];
            if (isnan(row->values[place + i])) {
                continue;
            }
            if (written++ == 0) {
                fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n", kind->name, kind->help, kind->name);
            }
            fprintf(out, "%s{%s%s} %.15g\n", kind->name, row->labels, label.text,
                    row->values[place + i]);
        }
    }
}

void put_series(const series_table *table, FILE *out) {
    for (size_t i = 0; i < table->gauge_count; i++) {
        put_gauge(table, i, out);
    }
}

void series_table_free(series_table *table) {
    numbering_free(&table->labels);
    free(table->rows.items);
    free_owned(&table->owned);
}
