/* `usage` for people. */
#include <math.h>

#include "cli/terminal/terminal.h"
#include "cli/usage/usage_report.h"
#include "probes/usage/chart.h"

enum { MAX_PROCESSES = 3, MAX_CHECKPOINTS = 10, MAX_SNAPSHOTS = 40 };

static void print_line(void *unused, const char *line) {
    (void)unused;
    fputs(line, stdout);
}

static void chart_series(const usage_report *subject, const char *name,
                         const usage_series *series) {
    size_t count = series->snapshots.count;
    size_t limit = subject->source->options->lists_all ? SIZE_MAX
                   : series->profiler                  ? MAX_SNAPSHOTS
                                                       : MAX_CHECKPOINTS;
    owned_memory owned = {0};
    tenure_usage *rows = own(&owned, allocate(count, sizeof *rows));
    uint64_t known = 0;
    for (size_t row = 0; row < count; row++) {
        const tenure_usage_snapshot *each = series->snapshots.items[row];
        rows[row] = (tenure_usage){.title = own(&owned, printable(each->title)),
                                   .file = each->file ? own(&owned, printable(each->file)) : NULL,
                                   .line = each->line,
                                   .time_s = each->time_s};
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            rows[row].values[metric] = each->values[metric];
            rows[row].changes[metric] = usage_change(series, row, metric);
            known |= isnan(each->values[metric]) && each->profiler ? 0 : TENURE_METRIC_BIT(metric);
        }
    }
    line_sink out = {print_line, NULL};
    set_style(stdout, STYLE_BOLD);
    put_usage_heading(out, own(&owned, printable(name)), count, count);
    set_style(stdout, STYLE_PLAIN);
    draw_usage(out, rows, count, limit, subject->metrics ? subject->metrics : known);
    free_owned(&owned);
}

static void chart_process(const usage_report *subject, const usage_findings *findings) {
    const tenure_process *process = findings->process;
    for (size_t i = 0; i < findings->series.count; i++) {
        const char *profiler = findings->series.items[i].profiler;
        char *name = format_string("%s (pid %d)%s%s", process->command, process->pid,
                                   profiler ? ", profiler " : "", profiler ? profiler : "");
        fputs(i ? "\n\n" : "", stdout);
        chart_series(subject, name, &findings->series.items[i]);
        free(name);
    }
    if (findings->dropped_snapshots > 0) {
        printf("\n%s snapshots did not fit between two checkpoints, and were dropped.\n",
               count_phrase((double)findings->dropped_snapshots).text);
    }
}

static int compare_sizes(const void *a, const void *b) {
    return ORDER((*(const usage_findings *const *)b)->most_resident_bytes,
                 (*(const usage_findings *const *)a)->most_resident_bytes);
}

void write_text_usage(const usage_report *subject) {
    LIST(const usage_findings *) ranked = {0};
    for (size_t i = 0; i < subject->processes.count; i++) {
        APPEND(ranked) = &subject->processes.items[i];
    }
    SORT(ranked, compare_sizes);
    put_filters(subject->source, stdout);
    for (size_t i = 0; i < ranked.count; i++) {
        bool is_small =
            ranked.items[i]->most_resident_bytes < ranked.items[0]->most_resident_bytes / 10;
        if (!subject->source->options->lists_all && (i == MAX_PROCESSES || is_small)) {
            printf("\nSmaller processes not shown: %s. --all lists them.\n",
                   count_phrase((double)(ranked.count - i)).text);
            break;
        }
        fputs(i ? "\n\n" : "", stdout);
        chart_process(subject, ranked.items[i]);
    }
    put_warnings(&subject->warnings, stdout);
    free(ranked.items);
}
