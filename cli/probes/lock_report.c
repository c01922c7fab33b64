#include "cli/probes/lock_report.h"

#include <math.h>

#include "cli/view/stack_line.h"

enum {
    MOST_PROCESSES = 3,
    MOST_SITES = 12,
    MOST_LONG_WAITS = 5,
    COLUMN = 10,
    SITE_COLUMN = 4 * COLUMN + 3
};

static int compare_processes(const void *a, const void *b) {
    return ORDER(((const wait_findings *)b)->wait_s, ((const wait_findings *)a)->wait_s);
}

lock_report lock_report_open(view *source) {
    lock_report subject = {.source = source};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(source->reader, i)); i++) {
        wait_findings findings;
        if (find_waits(source->reader, process, &source->options->chosen, &source->wrappers,
                       &findings)) {
            APPEND(subject.processes) = findings;
        }
    }
    SORT(subject.processes, compare_processes);
    subject.warnings = warnings_of(source, NULL);
    return subject;
}

void lock_report_close(lock_report *subject) {
    for (size_t i = 0; i < subject->processes.count; i++) {
        wait_findings_free(&subject->processes.items[i]);
    }
    free(subject->processes.items);
    string_list_free(&subject->warnings);
}

/* Text */

static void put_where(const lock_report *subject, const wait_findings *findings,
                      trace_position position, char *mark) {
    line_writer line = {stdout, SITE_COLUMN, SCREEN_WIDTH - SITE_COLUMN, 0, INT16_MAX};
    fputs("   ", stdout);
    put_function(&line, "", position, findings->program, STYLE_BOLD);
    if (mark) {
        put_piece(&line, "  ", mark, STYLE_PLAIN);
    }
    line.spare_lines = 0;
    put_callers(&line, subject->source->symbolizer, position);
    putchar('\n');
}

static void put_sites(const lock_report *subject, const wait_findings *findings) {
    size_t count = findings->sites.count;
    size_t shown = subject->source->options->lists_all || count < MOST_SITES ? count : MOST_SITES;
    printf("\n%*s%*s%*s%*s   SITE\n", COLUMN, "WAITED", COLUMN, "WAITS", COLUMN, "MEAN", COLUMN,
           "LONGEST");
    for (const wait_site *each = findings->sites.items; each < findings->sites.items + shown;
         each++) {
        put_right_aligned(stdout, fine_duration_phrase(each->wait_s).text, COLUMN);
        putchar(' ');
        put_right_aligned(stdout, count_phrase((double)each->waits).text, COLUMN - 1);
        put_right_aligned(stdout, fine_duration_phrase(each->wait_s / (double)each->waits).text,
                          COLUMN);
        put_right_aligned(stdout,
                          isnan(each->longest_s) ? "" : fine_duration_phrase(each->longest_s).text,
                          COLUMN);
        put_where(subject, findings, each->position,
                  strcmp(each->kind, "mutex") == 0 ? NULL : format_string("[%s]", each->kind));
        if (subject->source->options->lists_all) {
            put_whole_stack(subject->source->symbolizer, each->position.trace, SITE_COLUMN, stdout);
        }
    }
    if (shown < count) {
        printf("%*sand %s more; --all lists them\n", SITE_COLUMN, "",
               count_phrase((double)(count - shown)).text);
    }
}

static void put_long_waits(const lock_report *subject, const wait_findings *findings) {
    printf("\n%*s%*s%*s   LONGEST SINGLE WAITS\n", COLUMN, "WAITED", COLUMN, "AT", 2 * COLUMN,
           "LOCK");
    for (size_t i = 0; i < findings->longest.count &&
                       (i < MOST_LONG_WAITS || subject->source->options->lists_all);
         i++) {
        const placed_wait *each = &findings->longest.items[i];
        put_right_aligned(stdout, fine_duration_phrase(each->wait.wait_s).text, COLUMN);
        put_right_aligned(stdout, fine_duration_phrase(each->wait.time_s).text, COLUMN);
        printf("%#*lx", 2 * COLUMN, each->wait.address);
        put_where(subject, findings, each->position,
                  format_string("[thread %s]", each->wait.thread->name));
    }
}

static void put_process(const lock_report *subject, const wait_findings *findings) {
    const tenure_process *process = findings->last->process;
    const tenure_lock_counts *counts = &findings->counts;
    uint64_t waits = findings->waits + counts->dropped_waits;
    set_style(stdout, STYLE_BOLD);
    put_text(stdout, process->command);
    set_style(stdout, STYLE_PLAIN);
    printf(" (pid %d): %s wait%s for locks in %s", process->pid,
           waits ? count_phrase((double)waits).text : "no", plural(waits),
           duration_phrase(findings->duration_s).text);
    printf(waits ? ", %s over all threads\n" : "\n%.0s",
           fine_duration_phrase(findings->wait_s + counts->dropped_wait_s).text);
    if (findings->sites.count > 0) {
        put_sites(subject, findings);
    }
    if (findings->longest.count > 0) {
        put_long_waits(subject, findings);
    }
    if (counts->dropped_waits > 0) {
        printf("\n%s of the waits, with %s, did not fit in the table, and have no site.\n",
               count_phrase((double)counts->dropped_waits).text,
               fine_duration_phrase(counts->dropped_wait_s).text);
    } else if (waits > 0) {
        puts("\nNone was dropped.");
    }
    if (counts->dropped_long_waits > 0) {
        printf("%s long waits found no room for an event of their own.\n",
               count_phrase((double)counts->dropped_long_waits).text);
    }
}

void write_text_locks(const lock_report *subject) {
    put_filters(subject->source, stdout);
    size_t shown = 0;
    for (; shown < subject->processes.count; shown++) {
        const wait_findings *findings = &subject->processes.items[shown];
        if (shown > 0 && !subject->source->options->lists_all &&
            (shown == MOST_PROCESSES || findings->waits == 0)) {
            printf("Processes that waited less, not shown: %s. --all lists them.\n",
                   count_phrase((double)(subject->processes.count - shown)).text);
            break;
        }
        fputs(shown ? "\n\n" : "", stdout);
        put_process(subject, findings);
    }
    put_warnings(&subject->warnings, stdout);
}

/* JSON */

static json_t *place_json(const lock_report *subject, const wait_findings *findings,
                          trace_position position) {
    json_t *object = json_pack("{s:s, s:i, s:s?}", "site", position_function(position), "pid",
                               findings->last->process->pid, "kind", position.trace->type);
    SET("stack", stack_json(subject->source->symbolizer, position.trace));
    return object;
}

/* Keeps the longest first. */
static void insert_by_wait(json_t *array, json_t *object, double wait_s) {
    size_t place = json_array_size(array);
    while (place > 0 &&
           json_real_value(json_object_get(json_array_get(array, place - 1), "wait_s")) < wait_s) {
        place--;
    }
    SET("wait_s", json_real(wait_s));
    json_array_insert_new(array, place, object);
}

static void add_process(const lock_report *subject, const wait_findings *findings, json_t *sites,
                        json_t *longest) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        const wait_site *each = &findings->sites.items[i];
        json_t *object = place_json(subject, findings, each->position);
        SET("waits", whole((double)each->waits));
        SET("longest_s", real_or_null(each->longest_s));
        insert_by_wait(sites, object, each->wait_s);
    }
    for (size_t i = 0; i < findings->longest.count; i++) {
        const placed_wait *each = &findings->longest.items[i];
        json_t *object = place_json(subject, findings, each->position);
        SET("time_s", json_real(each->wait.time_s));
        SET("thread", json_string(each->wait.thread->name));
        SET("lock", json_sprintf("%#lx", each->wait.address));
        insert_by_wait(longest, object, each->wait.wait_s);
    }
}

json_t *locks_json(const lock_report *subject) {
    json_t *sites = json_array();
    json_t *longest = json_array();
    tenure_lock_counts sum = {0};
    for (size_t i = 0; i < subject->processes.count; i++) {
        const tenure_lock_counts *counts = &subject->processes.items[i].counts;
        sum.dropped_waits += counts->dropped_waits;
        sum.dropped_wait_s += counts->dropped_wait_s;
        sum.dropped_long_waits += counts->dropped_long_waits;
        add_process(subject, &subject->processes.items[i], sites, longest);
    }
    json_t *object = new_document(&subject->warnings);
    SET("dropped", whole((double)sum.dropped_waits));
    SET("dropped_wait_s", json_real(sum.dropped_wait_s));
    SET("dropped_long_waits", whole((double)sum.dropped_long_waits));
    SET("sites", sites);
    SET("long_waits", longest);
    return object;
}
