/* The report for people, on one screen of 100 columns. */
#include <math.h>

#include "cli/report/heading.h"
#include "cli/report/site_line.h"
#include "cli/report/warnings.h"
#include "cli/terminal/terminal.h"

enum { REACH_WIDTH = 5, LIVE_WIDTH = 20, RATE_WIDTH = 11, MOST_PROCESSES = 3 };
enum { SITE_COLUMN = LIVE_WIDTH + RATE_WIDTH + 3, FEWEST_LOST_SHOWN = 3 };

typedef struct section {
    const char *title;
    bool (*lists)(const site *each);
    const sized_estimate *(*size_of)(const site *each);
    size_t most_sites;
    double least_share; /* of the process's peak, for a row of its own */
    int caller_lines;
} section;

typedef struct row {
    const site *site;
    const sized_estimate *size;
} row;

static bool is_growing(const site *each) {
    return each->verdict.kind == VERDICT_GROWING;
}

static bool is_steady(const site *each) {
    return each->verdict.kind == VERDICT_STEADY && site_size(each)->objects > 0;
}

static bool is_unknown(const site *each) {
    return each->verdict.kind == VERDICT_UNKNOWN && site_size(each)->objects > 0;
}

static bool is_live(const site *each) {
    return each->live.objects > 0;
}

static bool was_emptied(const site *each) {
    return each->was_emptied_by_shutdown;
}

static const sized_estimate *live_size(const site *each) {
    return &each->live;
}

static const section with_verdicts[] = {
    {"GROWING", is_growing, site_size, 8, 0, 1},
    {"STEADY", is_steady, site_size, 5, 0.001, 0},
    {"UNKNOWN", is_unknown, site_size, 3, 0.01, 0},
    {0},
};

static const section without_verdicts[] = {
    {"AT THE END", is_live, live_size, 10, 0, 0},
    {"EARLIER", was_emptied, site_size, 3, 0.01, 0},
    {0},
};

/* The sites */

/* What the rows so far have that the footing must explain. */
typedef struct row_marks {
    bool has_footnote, has_reach;
} row_marks;

static void put_row(const report *subject, const process_findings *findings, const section *part,
                    row each, row_marks *marks, FILE *out) {
    double margin = (each.size->range.high - each.size->range.low) / 2;
    bool is_earlier = each.size != &each.site->live;
    /* With few samples the interval is lopsided, and a margin would reach below zero. */
    char *live = margin <= each.size->bytes / 2
                     ? copy_string(bytes_with_margin_phrase(each.size->bytes, margin).text)
                     : format_string("~ %s", bytes_phrase(each.size->bytes).text);
    char *rate = is_growing(each.site)
                     ? format_string("%s/s", bytes_phrase(each.site->verdict.rate).text)
                     : copy_string("");
    reach_kind reach = each.site->reach.kind;
    set_style(out, reach == SITE_LOST ? STYLE_ALARM : STYLE_PLAIN);
    fprintf(out, "%-*s", REACH_WIDTH, reach == SITE_UNKNOWN ? "" : reach_name(reach));
    set_style(out, STYLE_PLAIN);
    put_right_aligned(out, live, LIVE_WIDTH - REACH_WIDTH);
    fputc(is_earlier ? '*' : ' ', out);
    put_right_aligned(out, rate, RATE_WIDTH - 1);
    fputs("   ", out);
    put_site(subject, findings, each.site, SITE_COLUMN, SCREEN_WIDTH - SITE_COLUMN,
             part->caller_lines, out);
    free(live);
    free(rate);
    marks->has_footnote |= is_earlier;
    marks->has_reach |= reach != SITE_UNKNOWN;
}

static int compare_sizes(const void *a, const void *b) {
    return ORDER(((const row *)b)->size->bytes, ((const row *)a)->size->bytes);
}

static bool has_lost_bytes(const site *each) {
    return each->reach.lost_bytes > 0 && !each->is_suppressed;
}

/* However small, the largest of the sites with lost bytes get rows. Returns how many have one. */
static size_t bring_lost_forward(row *rows, size_t count, size_t shown) {
    size_t lost = 0;
    for (size_t i = 0; i < count && lost < FEWEST_LOST_SHOWN; i++) {
        lost += has_lost_bytes(rows[i].site);
        if (i >= shown && has_lost_bytes(rows[i].site)) {
            row displaced = rows[shown];
            rows[shown++] = rows[i];
            rows[i] = displaced;
        }
    }
    return shown;
}

static void put_title(const section *part, bool has_rows, FILE *out) {
    fputc('\n', out);
    set_style(out, part->lists == is_growing ? STYLE_ALARM : STYLE_BOLD);
    fputs(part->title, out);
    set_style(out, STYLE_PLAIN);
    int padding = LIVE_WIDTH - (int)strlen(part->title);
    if (has_rows) {
        fprintf(out, "%*s%*s   SITE\n", padding, "LIVE", RATE_WIDTH,
                part->lists == is_growing ? "RATE" : "");
    } else {
        fprintf(out, "%*s", padding + SITE_COLUMN - LIVE_WIDTH, "");
    }
}

static void put_section(const report *subject, const process_findings *findings,
                        const section *part, row_marks *marks, FILE *out) {
    LIST(row) rows = {0};
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        if (part->lists(each)) {
            APPEND(rows) = (row){each, part->size_of(each)};
        }
    }
    if (rows.count == 0) {
        return;
    }
    if (part->lists != is_growing) {
        SORT(rows, compare_sizes);
    }
    size_t shown = subject->source->options->lists_all ? rows.count : 0;
    while (shown < rows.count && shown < part->most_sites &&
           rows.items[shown].size->bytes >= part->least_share * recorded_bytes(findings->peak)) {
        shown++;
    }
    shown = bring_lost_forward(rows.items, rows.count, shown);
    put_title(part, shown > 0, out);
    double rest = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (i < shown) {
            put_row(subject, findings, part, rows.items[i], marks, out);
        } else {
            rest += rows.items[i].size->bytes;
        }
    }
    phrase hidden = count_phrase((double)(rows.count - shown));
    if (shown == 0) {
        fprintf(out, "%s small site%s with %s\n", hidden.text, plural(rows.count),
                bytes_phrase(rest).text);
    } else if (shown < rows.count) {
        fprintf(out, "%*sand %s more with %s\n", SITE_COLUMN, "", hidden.text,
                bytes_phrase(rest).text);
    }
    free(rows.items);
}

static void put_footing(const process_findings *findings, FILE *out) {
    const tenure_chunk_info *last = findings->last;
    fprintf(out, "%s live sample%s, %s dropped. ", count_phrase((double)last->live_samples).text,
            plural(last->live_samples),
            last->dropped_samples ? count_phrase((double)last->dropped_samples).text : "none");
    if (findings->could_be_judged) {
        fprintf(out, "A leak under %s would not show.\n",
                bytes_phrase(findings->smallest_visible_leak).text);
    } else if (findings->span_end->time_s < SHORTEST_SPAN_S) {
        fputs("The run is too short to tell what is growing.\n", out);
    } else {
        fprintf(out,
                "To tell what is growing takes %d checkpoints, evenly spread.\nA program with one "
                "thread writes none while it is idle, unless it runs with --background always.\n"
                "A small --max-disk deletes them.\n",
                FEWEST_PICKS);
    }
}

static void put_age_of_search(const process_findings *findings, row_marks marks, FILE *out) {
    double oldest_s = INFINITY;
    bool was_tried = false;
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const heap_reach *heap = &findings->searches[i];
        was_tried |= heap->latest != NULL;
        oldest_s = heap->used && findings->heaps.items[i].live_bytes
                       ? fmin(oldest_s, heap->used->time_s)
                       : oldest_s;
    }
    const tenure_chunk_info *last = findings->last;
    if (isfinite(oldest_s) && last->has_search && last->end != TENURE_END_NONE &&
        last->time_s - oldest_s < 1) {
        fputs(marks.has_reach ? "Held and lost are as at the end.\n" : "", out);
    } else if (isfinite(oldest_s)) {
        fprintf(out, "Held and lost are as at %s, %s %s checkpoint.\n",
                duration_phrase(oldest_s).text, duration_phrase(fabs(last->time_s - oldest_s)).text,
                oldest_s > last->time_s ? "after this" : "before the last");
    } else if (!was_tried && findings->process->end == TENURE_END_RUNNING) {
        fprintf(out, "Who holds it: tenure dump %d --paths, and then report again.\n",
                findings->process->pid);
    } else if (!was_tried && findings->growth_rate > 0 &&
               findings->sites.items->part == PART_LIVE) {
        fputs("Who holds it is not known: that takes an exit, or 'tenure dump PID --paths' while "
              "it runs.\n",
              out);
    }
}

/* A JVM's sites have numbers of samples, and are in their order already. */
static void put_counted_sites(const report *subject, const process_findings *findings, FILE *out) {
    enum { COUNT_COLUMN = 12, MOST_COUNTED = 8 };
    fprintf(out, "\n%*s   SITE\n", COUNT_COLUMN, "SAMPLES");
    size_t hidden = 0;
    double rest = 0;
    for (size_t i = 0; i < findings->sites.count && is_live(&findings->sites.items[i]); i++) {
        const site *each = &findings->sites.items[i];
        if (i < MOST_COUNTED || subject->source->options->lists_all) {
            fprintf(out, "%-*s%*s   ", REACH_WIDTH,
                    each->reach.kind == SITE_UNKNOWN ? "" : reach_name(each->reach.kind),
                    COUNT_COLUMN - REACH_WIDTH, count_phrase(each->live.objects).text);
            put_site(subject, findings, each, COUNT_COLUMN + 3, SCREEN_WIDTH - COUNT_COLUMN - 3, 0,
                     out);
        } else {
            hidden++;
            rest += each->live.objects;
        }
    }
    if (hidden > 0) {
        fprintf(out, "%*s   and %s more with %s sample%s\n", COUNT_COLUMN, "",
                count_phrase((double)hidden).text, count_phrase(rest).text, plural((size_t)rest));
    }
    fputs(findings->last->has_search
              ? "\n"
              : "\nWho holds it is not known: that takes a dump with path-to-gc-roots=true.\n",
          out);
}

static void put_process(const report *subject, const process_findings *findings, FILE *out) {
    put_heading(subject, findings, out);
    if (!findings->process->is_tenure) {
        put_counted_sites(subject, findings, out);
        return;
    }
    row_marks marks = {0};
    for (const section *part = findings->could_be_judged ? with_verdicts : without_verdicts;
         part->title; part++) {
        put_section(subject, findings, part, &marks, out);
    }
    fputc('\n', out);
    if (marks.has_footnote) {
        fprintf(out, "* At %s, before the shutdown freed it.\n",
                duration_phrase(findings->span_end->time_s).text);
    }
    put_footing(findings, out);
    if (findings->last->locks) {
        fputs("Locks were profiled too: 'tenure locks' shows the waits.\n", out);
    }
    put_age_of_search(findings, marks, out);
}

/* The whole */

static bool is_warned_of(const report *subject, const process_findings *findings) {
    warning_list warnings = {0};
    warn_of_process(&warnings, subject->source, findings);
    string_list_free(&warnings);
    return warnings.count > 0;
}

/* Shells and helpers beside the main program would push it off the screen. But a process may look
 * small for the very reason that a warning gives. */
static bool is_worth_showing(const report *subject, const process_findings *findings) {
    return process_growth(findings) > 0 ||
           recorded_bytes(findings->peak) >= recorded_bytes(subject->ranked.items[0]->peak) / 10 ||
           is_warned_of(subject, findings);
}

typedef struct hidden_processes {
    size_t count, growing, warned_of;
} hidden_processes;

static void put_hidden(hidden_processes hidden, FILE *out) {
    fprintf(out, "Not shown: %s other process%s, %s growing",
            count_phrase((double)hidden.count).text, hidden.count == 1 ? "" : "es",
            hidden.growing ? count_phrase((double)hidden.growing).text : "none");
    if (hidden.warned_of > 0) {
        fprintf(out, ", %s with a warning", count_phrase((double)hidden.warned_of).text);
    }
    fputs(".\n", out);
}

void write_text_report(const report *subject, FILE *out) {
    const view *source = subject->source;
    bool lists_all = source->options->lists_all;
    warning_list warnings = warnings_of_recording(source);
    hidden_processes hidden = {0};
    put_filters(source, out);
    for (size_t i = 0, shown = 0; i < subject->ranked.count; i++) {
        const process_findings *findings = subject->ranked.items[i];
        if (lists_all || (shown < MOST_PROCESSES && is_worth_showing(subject, findings))) {
            fputs(shown++ ? "\n\n" : "", out);
            put_process(subject, findings, out);
            warn_of_process(&warnings, source, findings);
            warn_of_symbols(&warnings, subject, findings);
        } else {
            hidden.count++;
            hidden.growing += process_growth(findings) > 0;
            hidden.warned_of += is_warned_of(subject, findings);
        }
    }
    if (hidden.count > 0) {
        put_hidden(hidden, out);
    }
    if (!lists_all) {
        fputs("Next, --all for every site or --html FILE for a page: tenure report ", out);
        put_shell_word(out, source->path);
        fputc('\n', out);
    }
    put_warnings(&warnings, out);
    string_list_free(&warnings);
}
