#include "analysis/waits.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/json_parts.h"
#include "cli/naming.h"
#include "cli/reading.h"
#include "cli/stack_line.h"

static const char help[] =
    "Usage: tenure locks PATH [OPTION...]\n\n"
    "Says which code waits for locks, in a recording that was made with --locks.\n" PATH_HELP "\n"
    "  --json                write every site, and the longest waits, as JSON\n"
    "  --all                 list every site, with its whole stack\n" NAMING_HELP "\n"
    "Exit status: 0; 2 for a wrong call; 3 if nothing could be read, or locks were not profiled.\n";

enum { JSON = 256, ALL };
enum {
    MOST_PROCESSES = 3,
    MOST_SITES = 12,
    MOST_LONG_WAITS = 5,
    COLUMN = 10,
    SITE_COLUMN = 4 * COLUMN + 3
};

typedef struct locks_call {
    naming_options naming;
    bool wants_json, lists_all, wants_help;
    tenure_reader *reader;
    tenure_symbolizer *symbolizer;
    LIST(wait_findings) processes; /* the longest total first */
} locks_call;

/* Text */

static void put_where(const locks_call *call, const wait_findings *findings,
                      trace_position position, char *mark) {
    line_writer line = {stdout, SITE_COLUMN, SCREEN_WIDTH - SITE_COLUMN, 0, INT16_MAX};
    fputs("   ", stdout);
    put_function(&line, "", position, findings->program, STYLE_BOLD);
    if (mark) {
        put_piece(&line, "  ", mark, STYLE_PLAIN);
    }
    line.spare_lines = 0;
    put_callers(&line, call->symbolizer, position);
    putchar('\n');
}

static void put_sites(const locks_call *call, const wait_findings *findings) {
    size_t count = findings->sites.count;
    size_t shown = call->lists_all || count < MOST_SITES ? count : MOST_SITES;
    printf("\n%*s%*s%*s%*s   SITE\n", COLUMN, "WAITED", COLUMN, "WAITS", COLUMN, "MEAN", COLUMN,
           "LONGEST");
    for (const wait_site *each = findings->sites.items; each < findings->sites.items + shown;
         each++) {
        put_right_aligned(stdout, fine_duration_phrase(each->wait_s).text, COLUMN);
        putchar(' ');
        put_right_aligned(stdout, count_phrase((double)each->waits).text, COLUMN - 1);
        put_right_aligned(stdout, fine_duration_phrase(each->wait_s / (double)each->waits).text,
                          COLUMN);
        put_right_aligned(stdout, fine_duration_phrase(each->longest_s).text, COLUMN);
        put_where(call, findings, each->position,
                  strcmp(each->kind, "mutex") == 0 ? NULL : format_string("[%s]", each->kind));
        if (call->lists_all) {
            put_whole_stack(call->symbolizer, each->position.trace, SITE_COLUMN, stdout);
        }
    }
    if (shown < count) {
        printf("%*sand %s more; --all lists them\n", SITE_COLUMN, "",
               count_phrase((double)(count - shown)).text);
    }
}

static void put_long_waits(const locks_call *call, const wait_findings *findings) {
    printf("\n%*s%*s%*s   LONGEST SINGLE WAITS\n", COLUMN, "WAITED", COLUMN, "AT", 2 * COLUMN,
           "LOCK");
    for (size_t i = 0; i < findings->longest.count && (i < MOST_LONG_WAITS || call->lists_all);
         i++) {
        const placed_wait *each = &findings->longest.items[i];
        put_right_aligned(stdout, fine_duration_phrase(each->wait.wait_s).text, COLUMN);
        put_right_aligned(stdout, fine_duration_phrase(each->wait.time_s).text, COLUMN);
        printf("%#*lx", 2 * COLUMN, each->wait.address);
        put_where(call, findings, each->position,
                  format_string("[thread %s]", each->wait.thread->name));
    }
}

static void put_process(const locks_call *call, const wait_findings *findings) {
    const tenure_process *process = findings->last->process;
    const tenure_lock_counts *counts = findings->last->locks;
    uint64_t waits = findings->waits + counts->dropped_waits;
    set_style(stdout, STYLE_BOLD);
    put_text(stdout, process->command);
    set_style(stdout, STYLE_PLAIN);
    printf(" (pid %d): %s wait%s for locks in %s", process->pid,
           waits ? count_phrase((double)waits).text : "no", plural(waits),
           duration_phrase(findings->last->time_s).text);
    printf(waits ? ", %s over all threads\n" : "\n%.0s",
           fine_duration_phrase(findings->wait_s + counts->dropped_wait_s).text);
    if (findings->sites.count > 0) {
        put_sites(call, findings);
    }
    if (findings->longest.count > 0) {
        put_long_waits(call, findings);
    }
    if (counts->dropped_waits > 0) {
        printf("\n%s of the waits, with %s, did not fit in the table, and have no site.\n",
               count_phrase((double)counts->dropped_waits).text,
               fine_duration_phrase(counts->dropped_wait_s).text);
    } else if (waits > 0) {
        puts("\nNone was dropped.");
    }
    if (counts->dropped_long_waits > 0) {
        printf(
            "%s long waits have no event of their own; a higher --long-wait keeps the longest.\n",
            count_phrase((double)counts->dropped_long_waits).text);
    }
}

static void put_as_text(const locks_call *call) {
    size_t shown = 0;
    for (; shown < call->processes.count; shown++) {
        const wait_findings *findings = &call->processes.items[shown];
        if (shown > 0 && !call->lists_all && (shown == MOST_PROCESSES || findings->waits == 0)) {
            printf("Processes that waited less, not shown: %s. --all lists them.\n",
                   count_phrase((double)(call->processes.count - shown)).text);
            break;
        }
        fputs(shown ? "\n\n" : "", stdout);
        put_process(call, findings);
    }
    put_problems(call->reader, stdout);
}

/* JSON */

static json_t *place_json(const locks_call *call, const wait_findings *findings,
                          trace_position position) {
    json_t *object = json_pack("{s:s, s:i, s:s?}", "site", position_function(position), "pid",
                               findings->last->process->pid, "kind", position.trace->type);
    SET("stack", stack_json(call->symbolizer, position.trace));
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

static void add_process(const locks_call *call, const wait_findings *findings, json_t *sites,
                        json_t *longest) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        const wait_site *each = &findings->sites.items[i];
        json_t *object = place_json(call, findings, each->position);
        SET("waits", whole((double)each->waits));
        SET("longest_s", json_real(each->longest_s));
        insert_by_wait(sites, object, each->wait_s);
    }
    for (size_t i = 0; i < findings->longest.count; i++) {
        const placed_wait *each = &findings->longest.items[i];
        json_t *object = place_json(call, findings, each->position);
        SET("time_s", json_real(each->wait.time_s));
        SET("thread", json_string(each->wait.thread->name));
        SET("lock", json_sprintf("%#lx", each->wait.address));
        insert_by_wait(longest, object, each->wait.wait_s);
    }
}

static void put_as_json(const locks_call *call) {
    json_t *sites = json_array();
    json_t *longest = json_array();
    tenure_lock_counts sum = {0};
    for (size_t i = 0; i < call->processes.count; i++) {
        const tenure_lock_counts *counts = call->processes.items[i].last->locks;
        sum.dropped_waits += counts->dropped_waits;
        sum.dropped_wait_s += counts->dropped_wait_s;
        sum.dropped_long_waits += counts->dropped_long_waits;
        add_process(call, &call->processes.items[i], sites, longest);
    }
    json_t *object = new_document(problems_json(call->reader));
    SET("dropped", whole((double)sum.dropped_waits));
    SET("dropped_wait_s", json_real(sum.dropped_wait_s));
    SET("dropped_long_waits", whole((double)sum.dropped_long_waits));
    SET("sites", sites);
    SET("long_waits", longest);
    put_document(object, stdout);
}

/* The command */

static int compare_processes(const void *a, const void *b) {
    return ORDER(((const wait_findings *)b)->wait_s, ((const wait_findings *)a)->wait_s);
}

static int show(locks_call *call, const char *path) {
    call->reader = tenure_reader_open(path);
    call->symbolizer = tenure_symbolizer_open(call->naming.debug_folders.items);
    wrapper_filter wrappers = {call->symbolizer, call->naming.skipped.items, NULL};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(call->reader, i)); i++) {
        wait_findings findings;
        if (find_waits(call->reader, process, &wrappers, &findings)) {
            APPEND(call->processes) = findings;
        }
    }
    wrapper_filter_free(&wrappers);
    SORT(call->processes, compare_processes);
    if (call->processes.count > 0) {
        (call->wants_json ? put_as_json : put_as_text)(call);
    } else if (tenure_reader_process(call->reader, 0)) {
        complain("locks were not profiled in %s: record with 'tenure run --locks'", path);
    } else {
        complain_of_nothing_read(call->reader);
    }
    return call->processes.count > 0 ? STATUS_OK : STATUS_NOTHING_READ;
}

static int carry_out(locks_call *call, int argc, char **argv) {
    static const struct option options[] = {{"json", no_argument, NULL, JSON},
                                            {"all", no_argument, NULL, ALL},
                                            NAMING_OPTIONS,
                                            HELP_OPTION,
                                            {0}};
    for (int option; (option = next_option(argc, argv, ":h", options)) != OPTION_END;) {
        call->wants_json |= option == JSON;
        call->lists_all |= option == ALL;
        call->wants_help |= option == OPTION_HELP;
        if (option == OPTION_WRONG || !naming_take_option(&call->naming, option, optarg)) {
            return STATUS_WRONG_CALL;
        }
    }
    if (call->wants_help) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    const char *path = only_operand(argc, argv, "PATH");
    return path ? show(call, path) : STATUS_WRONG_CALL;
}

int locks_command(int argc, char **argv) {
    locks_call call = {0};
    int status = carry_out(&call, argc, argv);
    for (size_t i = 0; i < call.processes.count; i++) {
        wait_findings_free(&call.processes.items[i]);
    }
    free(call.processes.items);
    tenure_symbolizer_close(call.symbolizer);
    tenure_reader_close(call.reader);
    naming_free(&call.naming);
    return status;
}
