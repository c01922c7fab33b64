/* `locks` for people. */
#include <math.h>

#include "cli/locks/lock_report.h"
#include "cli/view/stack_line.h"

enum {
    MAX_PROCESSES = 3,
    MAX_SITES = 12,
    MAX_LONG_WAITS = 5,
    COLUMN = 10,
    SITE_COLUMN = 4 * COLUMN + 3
};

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

/* Sites that share a line get a second one, with what tells them apart. */
static void put_distinction(const wait_site *site) {
    if (!site->shares_line) {
        return;
    }
    line_writer line = {stdout, SITE_COLUMN + 2, SCREEN_WIDTH - SITE_COLUMN - 2, 0, INT16_MAX};
    printf("%*s", SITE_COLUMN + 2, "");
    put_piece(&line, "",
              site->lock ? format_string("lock %#lx", site->lock) : copy_string("any lock"),
              STYLE_PLAIN);
    if (site->caller) {
        put_piece(&line, " ", format_string("for %s", site->caller), STYLE_PLAIN);
    }
    if (site->has_other_callers) {
        put_piece(&line, " ", copy_string("[several paths]"), STYLE_DIM);
    }
    putchar('\n');
}

static void put_sites(const lock_report *subject, const wait_findings *findings) {
    size_t count = findings->sites.count;
    size_t shown = subject->source->options->lists_all || count < MAX_SITES ? count : MAX_SITES;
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
        put_distinction(each);
        if (subject->source->options->lists_all) {
            put_whole_stack(subject->source->symbolizer, each->position.trace, SITE_COLUMN, stdout);
        }
    }
    put_rest(SITE_COLUMN, count, shown);
}

static void put_long_waits(const lock_report *subject, const wait_findings *findings) {
    printf("\n%*s%*s%*s   LONGEST SINGLE WAITS\n", COLUMN, "WAITED", COLUMN, "AT", 2 * COLUMN,
           "LOCK");
    for (size_t i = 0;
         i < findings->longest.count && (i < MAX_LONG_WAITS || subject->source->options->lists_all);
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
    const tenure_lock_counts *counts = &findings->counts;
    uint64_t waits = findings->waits + counts->dropped_waits;
    put_process_name(findings->last->process, stdout);
    printf(": %s wait%s for locks in %s", waits ? count_phrase((double)waits).text : "no",
           plural(waits), duration_phrase(findings->duration_s).text);
    if (waits > 0) {
        printf(", %s over all threads",
               fine_duration_phrase(findings->wait_s + counts->dropped_wait_s).text);
    }
    putchar('\n');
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
            (shown == MAX_PROCESSES || findings->waits == 0)) {
            printf("Processes that waited less, not shown: %s. --all lists them.\n",
                   count_phrase((double)(subject->processes.count - shown)).text);
            break;
        }
        fputs(shown ? "\n\n" : "", stdout);
        put_process(subject, findings);
    }
    put_warnings(&subject->warnings, stdout);
}
