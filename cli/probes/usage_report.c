#include "cli/probes/usage_report.h"

#include <math.h>

#include "base/usage_chart.h"
#include "cli/terminal/terminal.h"

enum { MOST_PROCESSES = 3, MOST_CHECKPOINTS = 10, MOST_SNAPSHOTS = 40 };

typedef LIST(const tenure_usage_snapshot *) snapshot_list;

static const char *series_name(const tenure_usage_snapshot *snapshot) {
    return snapshot->profiler ? snapshot->profiler : "";
}

static int compare_series(const void *first, const void *second) {
    const tenure_usage_snapshot *a = *(const tenure_usage_snapshot *const *)first;
    const tenure_usage_snapshot *b = *(const tenure_usage_snapshot *const *)second;
    int order = strcmp(series_name(a), series_name(b));
    return order ? order : ORDER(a->time_s, b->time_s);
}

/* The checkpoints' own come first, and then each profiler's. */
static snapshot_list snapshots_of(const view *source, const tenure_process *process) {
    snapshot_list snapshots = {0};
    chunk_range range = select_chunks(&source->options->chosen, process);
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        for (size_t j = 0; tenure_chunk_info_usage(info, j); j++) {
            APPEND(snapshots) = tenure_chunk_info_usage(info, j);
        }
    }
    SORT(snapshots, compare_series);
    return snapshots;
}

static bool share_a_series(const tenure_usage_snapshot *a, const tenure_usage_snapshot *b) {
    return strcmp(series_name(a), series_name(b)) == 0;
}

static double change_between(const tenure_usage_snapshot *before,
                             const tenure_usage_snapshot *after, int metric) {
    bool is_of_thread = metric >= TENURE_METRIC_USER && metric <= TENURE_METRIC_CORES;
    return before && share_a_series(before, after) &&
                   (before->thread_id == after->thread_id || !is_of_thread)
               ? after->values[metric] - before->values[metric]
               : NAN;
}

static uint64_t dropped_in(const tenure_process *process) {
    return tenure_process_chunk(process, process->chunk_count - 1)->dropped_snapshots;
}

typedef LIST(const tenure_process *) process_list;

static process_list selected_processes(const view *source) {
    process_list processes = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        snapshot_list snapshots = snapshots_of(source, process);
        if (snapshots.count > 0) {
            APPEND(processes) = process;
        }
        free(snapshots.items);
    }
    return processes;
}

bool has_usage(const view *source) {
    process_list processes = selected_processes(source);
    free(processes.items);
    return processes.count > 0;
}

/* Text */

static void print_line(void *unused, const char *line) {
    (void)unused;
    fputs(line, stdout);
}

static void chart_series(const usage_report *subject, const char *name,
                         const tenure_usage_snapshot **series, size_t count) {
    size_t most = subject->source->options->lists_all ? SIZE_MAX
                  : series[0]->profiler               ? MOST_SNAPSHOTS
                                                      : MOST_CHECKPOINTS;
    owned_memory owned = {0};
    tenure_usage *rows = own(&owned, allocate(count, sizeof *rows));
    uint64_t known = 0;
    const tenure_usage_snapshot *before = NULL;
    for (size_t row = 0; row < count; row++) {
        const tenure_usage_snapshot *each = series[row];
        rows[row] = (tenure_usage){.title = own(&owned, printable(each->title)),
                                   .file = each->file ? own(&owned, printable(each->file)) : NULL,
                                   .line = each->line,
                                   .time_s = each->time_s};
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            rows[row].values[metric] = each->values[metric];
            rows[row].changes[metric] = change_between(before, each, metric);
            known |= isnan(each->values[metric]) && each->profiler ? 0 : TENURE_METRIC_BIT(metric);
        }
        before = each;
    }
    line_sink out = {print_line, NULL};
    set_style(stdout, STYLE_BOLD);
    put_usage_heading(out, own(&owned, printable(name)), count, count);
    set_style(stdout, STYLE_PLAIN);
    draw_usage(out, rows, count, most, subject->metrics ? subject->metrics : known);
    free_owned(&owned);
}

static void chart_process(const usage_report *subject, const tenure_process *process) {
    snapshot_list snapshots = snapshots_of(subject->source, process);
    for (size_t first = 0, end = 0; first < snapshots.count; first = end) {
        const char *profiler = snapshots.items[first]->profiler;
        while (end < snapshots.count &&
               share_a_series(snapshots.items[first], snapshots.items[end])) {
            end++;
        }
        char *name = format_string("%s (pid %d)%s%s", process->command, process->pid,
                                   profiler ? ", profiler " : "", profiler ? profiler : "");
        fputs(first ? "\n\n" : "", stdout);
        chart_series(subject, name, snapshots.items + first, end - first);
        free(name);
    }
    if (dropped_in(process) > 0) {
        printf("\n%s snapshots did not fit between two checkpoints, and were dropped.\n",
               count_phrase((double)dropped_in(process)).text);
    }
    free(snapshots.items);
}

static uint64_t most_resident(const tenure_process *process) {
    uint64_t most = 0;
    for (size_t i = 0; i < process->chunk_count; i++) {
        uint64_t resident = tenure_process_chunk(process, i)->resident_bytes;
        most = resident > most ? resident : most;
    }
    return most;
}

static int compare_sizes(const void *a, const void *b) {
    return ORDER(most_resident(*(const tenure_process *const *)b),
                 most_resident(*(const tenure_process *const *)a));
}

void write_text_usage(const usage_report *subject) {
    process_list processes = selected_processes(subject->source);
    warning_list warnings = warnings_of(subject->source, NULL);
    put_filters(subject->source, stdout);
    SORT(processes, compare_sizes);
    size_t shown = subject->source->options->lists_all ? processes.count : 1;
    while (shown < processes.count && shown < MOST_PROCESSES &&
           most_resident(processes.items[shown]) >= most_resident(processes.items[0]) / 10) {
        shown++;
    }
    for (size_t i = 0; i < shown; i++) {
        fputs(i ? "\n\n" : "", stdout);
        chart_process(subject, processes.items[i]);
    }
    if (shown < processes.count) {
        printf("\nSmaller processes not shown: %s. --all lists them.\n",
               count_phrase((double)(processes.count - shown)).text);
    }
    put_warnings(&warnings, stdout);
    string_list_free(&warnings);
    free(processes.items);
}

/* JSON */

static void set_metric(json_t *object, int metric, double value) {
    static const char *const fields[METRIC_COUNT] = {
        "wall_s",         "user_s",        "system_s",   "utilization_percent", "cores",
        "resident_bytes", "virtual_bytes", "peak_bytes", "data_bytes",          "shared_bytes"};
    SET(fields[metric],
        metric >= TENURE_METRIC_RESIDENT ? whole_or_null(value) : real_or_null(value));
}

static json_t *snapshot_json(const usage_report *subject, const tenure_process *process,
                             const tenure_usage_snapshot *before,
                             const tenure_usage_snapshot *each) {
    json_t *object =
        json_pack("{s:s, s:f, s:i, s:s?, s:s?}", "title", each->title, "time_s", each->time_s,
                  "pid", process->pid, "profiler", each->profiler, "file", each->file);
    SET("line", whole_if(each->file, each->line));
    SET("thread_id", whole_if(each->thread_id, each->thread_id));
    json_t *changes = json_object();
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (!subject->metrics || (subject->metrics & TENURE_METRIC_BIT(metric))) {
            set_metric(object, metric, each->values[metric]);
            set_metric(changes, metric, change_between(before, each, metric));
        }
    }
    SET("changes", changes);
    return object;
}

json_t *usage_json(const usage_report *subject) {
    process_list processes = selected_processes(subject->source);
    warning_list warnings = warnings_of(subject->source, NULL);
    json_t *listed = json_array();
    uint64_t dropped = 0;
    for (size_t i = 0; i < processes.count; i++) {
        snapshot_list snapshots = snapshots_of(subject->source, processes.items[i]);
        for (size_t j = 0; j < snapshots.count; j++) {
            json_array_append_new(listed, snapshot_json(subject, processes.items[i],
                                                        j ? snapshots.items[j - 1] : NULL,
                                                        snapshots.items[j]));
        }
        free(snapshots.items);
        dropped += dropped_in(processes.items[i]);
    }
    json_t *object = new_document(&warnings);
    SET("dropped", whole((double)dropped));
    SET("snapshots", listed);
    string_list_free(&warnings);
    free(processes.items);
    return object;
}
