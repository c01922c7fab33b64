#include "probes/usage/chart.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/chance.h"
#include "base/phrases.h"
#include "probes/usage/bars.h"

enum { AMOUNT_WIDTH = 10, TITLE_WIDTH = 18, VALUE_BAR_WIDTH = 20, CHANGE_BAR_WIDTH = 10 };

const char *const metric_names[METRIC_COUNT] = {"wall",  "user",     "system",  "utilization",
                                                "cores", "resident", "virtual", "peak",
                                                "data",  "shared"};

__attribute__((format(printf, 2, 3))) static void put_line(line_sink sink, const char *format,
                                                           ...) {
    char line[USAGE_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    char *end = line + strlen(line);
    while (end > line && end[-1] == ' ') {
        end--;
    }
    memcpy(end, "\n", sizeof "\n");
    sink.take(sink.context, line);
}

static phrase amount_phrase(int metric, double amount) {
    return isnan(amount)                         ? make_phrase("unknown")
           : metric <= TENURE_METRIC_SYSTEM      ? fine_duration_phrase(amount)
           : metric == TENURE_METRIC_UTILIZATION ? make_phrase("%.0f%%", amount)
           : metric == TENURE_METRIC_CORES       ? make_phrase("%.2f", amount)
                                                 : bytes_phrase(amount);
}

static phrase change_phrase(int metric, double change) {
    if (isnan(change) || change == 0) {
        return make_phrase("%s", change == 0 ? "0" : "");
    }
    return make_phrase("%c%s", change < 0 ? '-' : '+', amount_phrase(metric, fabs(change)).text);
}

static phrase right_aligned(phrase amount) {
    int padding = AMOUNT_WIDTH - (int)text_width(amount.text);
    return make_phrase("%*s%s", padding > 0 ? padding : 0, "", amount.text);
}

void describe_usage(char line[USAGE_LINE_SIZE], const char *profiler, const tenure_usage *usage,
                    uint64_t metrics) {
    char *out = stpcpy(stpcpy(stpcpy(line, profiler), ": "), usage->title);
    if (usage->file) {
        out =
            stpcpy(stpcpy(stpcpy(out, " at "), usage->file), make_phrase(":%ld", usage->line).text);
    }
    const char *gap = ":";
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (metrics & TENURE_METRIC_BIT(metric)) {
            phrase change = change_phrase(metric, usage->changes[metric]);
            out = stpcpy(out,
                         make_phrase(*change.text ? "%s %s %s (%s)" : "%s %s %s%s", gap,
                                     metric_names[metric],
                                     amount_phrase(metric, usage->values[metric]).text, change.text)
                             .text);
            gap = ",";
        }
    }
    memcpy(out, "\n", sizeof "\n");
}

typedef struct series {
    const tenure_usage *rows;
    size_t count, max_rows;
    int metric;
} series;

typedef struct water_marks {
    double low, high, largest_change;
    size_t lowest_row, highest_row;
} water_marks;

/* Rows at even steps, and those with the marks. */
static bool is_shown(const series *chart, const water_marks *marks, size_t row) {
    size_t steps = chart->max_rows - 1;
    return chart->count <= chart->max_rows || row == 0 || row == marks->lowest_row ||
           row == marks->highest_row ||
           row * steps / (chart->count - 1) != (row - 1) * steps / (chart->count - 1);
}

/* Since the row before that is shown. */
static double change_at(const series *chart, const water_marks *marks, size_t row) {
    double change = chart->rows[row].changes[chart->metric];
    while (row-- > 0 && !is_shown(chart, marks, row)) {
        change += chart->rows[row].changes[chart->metric];
    }
    return change;
}

static water_marks marks_of(const series *chart) {
    water_marks marks = {.low = INFINITY, .high = -INFINITY};
    for (size_t row = 0; row < chart->count; row++) {
        double value = chart->rows[row].values[chart->metric];
        marks.lowest_row = value < marks.low ? row : marks.lowest_row;
        marks.highest_row = value > marks.high ? row : marks.highest_row;
        /* In this order, a NaN leaves the mark as it is. */
        marks.low = min(value, marks.low);
        marks.high = max(value, marks.high);
    }
    for (size_t row = 0; row < chart->count; row++) {
        if (is_shown(chart, &marks, row)) {
            marks.largest_change = max(fabs(change_at(chart, &marks, row)), marks.largest_change);
        }
    }
    return marks;
}

static void draw_row(line_sink sink, const tenure_usage *row, double change, int metric,
                     water_marks marks) {
    double value = row->values[metric];
    int title_size = (int)(after_characters(row->title, TITLE_WIDTH) - row->title);
    int padding = TITLE_WIDTH - (int)min((double)text_width(row->title), TITLE_WIDTH);
    put_line(sink, "%s  %.*s%*s %s %s %s %s", right_aligned(fine_duration_phrase(row->time_s)).text,
             title_size, row->title, padding, "", right_aligned(amount_phrase(metric, value)).text,
             filled_bar((value - marks.low) / (marks.high - marks.low), VALUE_BAR_WIDTH).text,
             right_aligned(change_phrase(metric, change)).text,
             signed_bar(change / marks.largest_change, CHANGE_BAR_WIDTH).text);
}

static void draw_metric(line_sink sink, const series *chart) {
    int metric = chart->metric;
    size_t count = chart->count;
    water_marks marks = marks_of(chart);
    put_line(sink, "%s", "");
    if (marks.low >= marks.high) {
        put_line(sink, "%s: %s%s", metric_names[metric],
                 amount_phrase(metric, marks.low == marks.high ? marks.low : NAN).text,
                 count > 1 ? " throughout" : "");
        return;
    }
    put_line(sink, "%s: low %s, high %s", metric_names[metric],
             amount_phrase(metric, marks.low).text, amount_phrase(metric, marks.high).text);
    for (size_t i = 0; i < count; i++) {
        if (is_shown(chart, &marks, i)) {
            draw_row(sink, &chart->rows[i], change_at(chart, &marks, i), metric, marks);
        }
    }
}

void put_usage_heading(line_sink sink, const char *name, size_t shown, uint64_t taken) {
    put_line(sink, "%s: %s%s%s snapshot%s", name,
             shown < taken ? count_phrase((double)shown).text : "", shown < taken ? " of " : "",
             count_phrase((double)taken).text, taken == 1 ? "" : "s");
}

void draw_usage(line_sink sink, const tenure_usage *rows, size_t count, size_t max_rows,
                uint64_t metrics) {
    for (const tenure_usage *row = rows; row < rows + count && count <= max_rows; row++) {
        if (row->file) {
            put_line(sink, "%s  %s  %s:%ld", right_aligned(fine_duration_phrase(row->time_s)).text,
                     row->title, row->file, row->line);
        }
    }
    for (int metric = 0; metric < METRIC_COUNT && count > 0; metric++) {
        if (metrics & TENURE_METRIC_BIT(metric)) {
            draw_metric(sink, &(series){rows, count, max_rows, metric});
        }
    }
}
