/* The report for people, on one screen of 100 columns. */
#include <math.h>

#include "cli/report/heading.h"
#include "cli/report/rows.h"
#include "cli/report/sentences.h"
#include "cli/report/site_line.h"
#include "cli/report/warnings.h"
#include "cli/report/workers.h"
#include "cli/terminal/line_writer.h"

enum { REACH_WIDTH = 5, LIVE_WIDTH = 20, RATE_WIDTH = 11, MAX_PROCESSES = 3 };
enum { SITE_COLUMN = LIVE_WIDTH + RATE_WIDTH + 3, MIN_LOST_SHOWN = 3 };

typedef struct section {
    const char *title, *size_title;
    site_test lists;
    site_measure size_of;
    size_t most_sites;
    double least_share; /* of the process's peak, for a row of its own */
    int caller_lines;
} section;

/* What it still has would be lost among the small sites, or it has nothing. */
static bool was_freed(const process_findings *findings, const site *each) {
    return !is_growing(each) && !is_losing(each) && each->peak_bytes > 0 &&
           (site_size(each)->objects == 0 || (size_is_major(findings, each->peak_bytes) &&
                                              !size_matters(findings, site_size(each)->bytes)));
}

static bool is_steady(const process_findings *findings, const site *each) {
    return each->verdict.kind == VERDICT_STEADY && !was_freed(findings, each) &&
           site_size(each)->objects > 0;
}

static bool is_unknown(const process_findings *findings, const site *each) {
    return each->verdict.kind == VERDICT_UNKNOWN && !was_freed(findings, each) &&
           site_size(each)->objects > 0;
}

static bool is_live(const process_findings *findings, const site *each) {
    return each->live.objects > 0 && !was_freed(findings, each);
}

static bool was_emptied(const process_findings *findings, const site *each) {
    return each->was_emptied_by_shutdown && !was_freed(findings, each);
}

static const sized_estimate *live_size(const site *each) {
    return &each->live;
}

static const section with_verdicts[] = {
    {"GROWING", "LIVE", grows, site_size, 8, 0, 1},
    {"STEADY", "LIVE", is_steady, site_size, 5, 0.001, 0},
    {"UNKNOWN", "LIVE", is_unknown, site_size, 3, 0.01, 0},
    {"FREED", "PEAK", was_freed, NULL, 0, 0, 0},
    {0},
};

static const section without_verdicts[] = {
    {"AT THE END", "LIVE", is_live, live_size, 10, 0, 0},
    {"EARLIER", "LIVE", was_emptied, site_size, 3, 0.01, 0},
    {"FREED", "PEAK", was_freed, NULL, 0, 0, 0},
    {0},
};

/* The sites */

/* What the rows so far have that the footing must explain. */
typedef struct row_marks {
    const process_findings *footnoted; /* NULL if no row has a footnote */
    bool has_reach;
} row_marks;

static void put_row(const report *subject, const process_group *group, const section *part,
                    row each, row_marks *marks, FILE *out) {
    bool is_earlier = each.size && each.size != &each.site->live;
    /* With few samples the interval is lopsided, and a margin would reach below zero. */
    char *live = each.margin <= each.bytes / 2
                     ? copy_string(bytes_with_margin_phrase(each.bytes, each.margin).text)
                     : format_string("~ %s", bytes_phrase(each.bytes).text);
    char *rate = is_growing(each.site) ? format_string("%s/s", bytes_phrase(each.rate).text)
                                       : copy_string("");
    reach_kind reach = each.reach;
    set_style(out, reach == SITE_LOST ? STYLE_ALARM : STYLE_PLAIN);
    fprintf(out, "%-*s", REACH_WIDTH, reach == SITE_UNKNOWN ? "" : reach_name(reach));
    set_style(out, STYLE_PLAIN);
    put_right_aligned(out, live, LIVE_WIDTH - REACH_WIDTH);
    fputc(is_earlier ? '*' : ' ', out);
    put_right_aligned(out, rate, RATE_WIDTH - 1);
    fputs("   ", out);
    put_site(subject, each.findings, each.site, SITE_COLUMN, SCREEN_WIDTH - SITE_COLUMN,
             part->caller_lines, out);
    if (group->count > 1 && each.processes == 1) {
        fprintf(out, "%*sin pid %d\n", SITE_COLUMN, "", each.findings->process->pid);
    } else if (group->count > 1 && (each.processes < group->count || is_growing(each.site))) {
        fprintf(out, "%*sin %s processes, the most in pid %d\n", SITE_COLUMN, "",
                count_phrase((double)each.processes).text, each.findings->process->pid);
    }
    free(live);
    free(rate);
    marks->footnoted = is_earlier ? each.findings : marks->footnoted;
    marks->has_reach |= reach != SITE_UNKNOWN;
}

/* Moves the rows that are shown to the front, in their order, and counts them. A section's limits
 * never hide what is major or rose, nor the largest losses however small they are. */
static size_t choose_rows(const process_group *group, const section *part, row *rows,
                          size_t count) {
    const process_findings *largest = group->items[0];
    for (size_t i = 1; i < group->count; i++) {
        if (recorded_bytes(group->items[i]->peak) > recorded_bytes(largest->peak)) {
            largest = group->items[i];
        }
    }
    size_t shown = 0;
    size_t losing = 0;
    for (size_t i = 0; i < count; i++) {
        row each = rows[i];
        bool fits = i < part->most_sites &&
                    each.own_bytes >= part->least_share * recorded_bytes(largest->peak);
        bool is_among_lost = is_losing(each.site) && losing++ < MIN_LOST_SHOWN;
        bool is_news =
            each.size &&
            (has_risen(each.findings, each.site) || is_replacing(each.site) ||
             (each.site->beside_older == OLDER_REPLACED && size_matters(largest, each.own_bytes)));
        if (fits || is_among_lost || is_news || size_is_major(largest, each.own_bytes)) {
            rows[i] = rows[shown];
            rows[shown++] = each;
        }
    }
    return shown;
}

static void put_title(const section *part, bool has_rows, FILE *out) {
    fputc('\n', out);
    set_style(out, part->lists == grows ? STYLE_ALARM : STYLE_BOLD);
    fputs(part->title, out);
    set_style(out, STYLE_PLAIN);
    int padding = LIVE_WIDTH - (int)strlen(part->title);
    if (has_rows) {
        fprintf(out, "%*s%*s   SITE\n", padding, part->size_title, RATE_WIDTH,
                part->lists == grows ? "RATE" : "");
    } else {
        fprintf(out, "%*s", padding + SITE_COLUMN - LIVE_WIDTH, "");
    }
}

static void put_section(const report *subject, const process_group *group, const section *part,
                        row_marks *marks, FILE *out) {
    row_list rows = rows_of(group, part->lists, part->size_of);
    size_t shown = subject->source->options->lists_all
                       ? rows.count
                       : choose_rows(group, part, rows.items, rows.count);
    rows.count = part->size_of ? rows.count : shown; /* peaks do not add up */
    if (rows.count == 0) {
        free(rows.items);
        return;
    }
    put_title(part, shown > 0, out);
    double rest = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (i < shown) {
            put_row(subject, group, part, rows.items[i], marks, out);
        } else {
            rest += rows.items[i].bytes;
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
    char *limits = limits_sentence(findings);
    char *footing = format_string(
        "%s live sample%s, %s dropped. %s", count_phrase((double)last->live_samples).text,
        plural(last->live_samples),
        last->dropped_samples ? count_phrase((double)last->dropped_samples).text : "none", limits);
    put_paragraph(out, 0, 0, footing, STYLE_PLAIN);
    free(footing);
    free(limits);
    const tenure_process *process = findings->process;
    if (process->deleted_chunks > 0) {
        fprintf(out, "%s of its %s chunks %s been deleted%s.\n",
                count_phrase((double)process->deleted_chunks).text,
                count_phrase((double)(process->deleted_chunks + process->chunk_count)).text,
                process->deleted_chunks == 1 ? "has" : "have",
                findings->was_abridged ? ", and samples left out, to fit the disk or its cap" : "");
    } else if (findings->was_abridged) {
        fputs("Samples were left out to fit the disk or its cap.\n", out);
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
    const char *obstacle = obstacle_to_any_search(findings);
    bool is_running = findings->process->end == TENURE_END_RUNNING;
    bool is_growing = findings->growth_rate > 0 && findings->sites.items->part == PART_LIVE;
    if (isfinite(oldest_s) && last->has_search && last->end != TENURE_END_NONE &&
        last->time_s - oldest_s < 1) {
        fputs(marks.has_reach ? "Held and lost are as at the end.\n" : "", out);
    } else if (isfinite(oldest_s)) {
        fprintf(out, "Held and lost are as at %s, %s %s checkpoint.\n",
                duration_phrase(oldest_s).text, duration_phrase(fabs(last->time_s - oldest_s)).text,
                oldest_s > last->time_s ? "after this" : "before the last");
    } else if (was_tried || !(is_running || is_growing)) {
        return;
    } else if (obstacle) {
        char *sentence = format_string("Who holds it is unknown: %s.", obstacle);
        put_paragraph(out, 0, 0, sentence, STYLE_PLAIN);
        free(sentence);
    } else if (is_running && !is_recorded_here(findings->process->pid)) {
        fputs("Who holds it: tenure dump PID --paths, with its pid outside its container, and "
              "report again.\n",
              out);
    } else if (is_running) {
        fprintf(out, "Who holds it: tenure dump %d --paths, and then report again.\n",
                findings->process->pid);
    } else {
        fputs("Who holds it is not known: that takes an exit, or 'tenure dump PID --paths' while "
              "it runs.\n",
              out);
    }
}

/* A JVM's sites have numbers of samples, and are in their order already. */
static void put_counted_sites(const report *subject, const process_findings *findings, FILE *out) {
    enum { COUNT_COLUMN = 12, MAX_COUNTED = 8 };
    fprintf(out, "\n%*s   SITE\n", COUNT_COLUMN, "SAMPLES");
    size_t hidden = 0;
    double rest = 0;
    for (size_t i = 0; i < findings->sites.count && findings->sites.items[i].live.objects > 0;
         i++) {
        const site *each = &findings->sites.items[i];
        if (i < MAX_COUNTED || subject->source->options->lists_all) {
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

static row_marks put_sites(const report *subject, const process_group *group, FILE *out) {
    bool has_verdicts = false;

    for (size_t i = 0; i < group->count; i++) {
        has_verdicts |= group->items[i]->could_be_judged;
    }
    row_marks marks = {0};
    for (const section *part = has_verdicts ? with_verdicts : without_verdicts; part->title;
         part++) {
        put_section(subject, group, part, &marks, out);
    }
    fputc('\n', out);
    if (marks.footnoted) {
        char *footnote = shutdown_sentence(marks.footnoted);
        fprintf(out, "* %s\n", footnote);
        free(footnote);
    }
    return marks;
}

/* Of several, the first also gets the heading and the footing that it would have alone. */
static void put_processes(const report *subject, const process_group *group, FILE *out) {
    const process_findings *findings = group->items[0];
    if (group->count > 1) {
        put_workers_heading(group, out);
    } else {
        put_heading(subject, findings, out);
    }
    if (!findings->process->is_tenure) {
        put_counted_sites(subject, findings, out);
        return;
    }
    row_marks marks = put_sites(subject, group, out);
    if (group->count > 1) {
        fputs("One of them follows; --pid shows any.\n", out);
        put_heading(subject, findings, out);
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
    return process_growth(findings) > 0 || findings->conclusion == CONCLUSION_RISEN ||
           findings->older.was_attached ||
           recorded_bytes(findings->peak) >= recorded_bytes(subject->ranked.items[0]->peak) / 10 ||
           is_warned_of(subject, findings);
}

typedef struct hidden_processes {
    size_t count, warned_of;
    size_t by_conclusion[CONCLUSIONS];
} hidden_processes;

static void put_hidden(hidden_processes hidden, FILE *out) {
    const size_t *counts = hidden.by_conclusion;
    const struct {
        size_t count;
        const char *what;
    } kinds[] = {{counts[CONCLUSION_GROWING] + counts[CONCLUSION_RESIDENT_GROWING], "growing"},
                 {counts[CONCLUSION_RISEN], "that rose"},
                 {counts[CONCLUSION_NOT_JUDGED], "too short to judge"},
                 {counts[CONCLUSION_UNDECIDED], "undecided"},
                 {hidden.warned_of, "with a warning"}};
    fprintf(out, "Not shown: %s other process%s%s", count_phrase((double)hidden.count).text,
            hidden.count == 1 ? "" : "es",
            counts[CONCLUSION_STEADY] == hidden.count ? ", none growing" : "");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (kinds[i].count > 0) {
            fprintf(out, ", %s %s", count_phrase((double)kinds[i].count).text, kinds[i].what);
        }
    }
    fputs(".\n", out);
}

/* A process stays alone if none of its fellows is worth showing. */
static process_group group_led_by(const report *subject, const process_findings *first) {
    process_group group = {0};
    if (!subject->source->options->lists_all && first->process->is_tenure) {
        group = workers_beside(subject, first);
    }
    for (size_t i = 0; i < group.count; i++) {
        if (group.items[i] != first && is_worth_showing(subject, group.items[i])) {
            return group;
        }
    }
    group.count = 0;
    APPEND(group) = first;
    return group;
}

/* Workers mostly repeat one another's warnings, each under its own pid. */
static void warn_of_group(warning_list *warnings, const report *subject,
                          const process_group *group) {
    size_t warned_of = 0;
    for (size_t i = 0; i < group->count; i++) {
        if (is_warned_of(subject, group->items[i]) && warned_of++ < MAX_PROCESSES) {
            warn_of_process(warnings, subject->source, group->items[i]);
        }
        warn_of_symbols(warnings, subject, group->items[i]);
    }
    if (warned_of > MAX_PROCESSES) {
        add_warning(warnings,
                    format_string("%zu processes of %s have warnings; --all shows them all",
                                  warned_of, group->items[0]->process->command));
    }
}

void write_text_report(const report *subject, FILE *out) {
    const view *source = subject->source;
    bool lists_all = source->options->lists_all;
    warning_list warnings = warnings_of_recording(subject);
    hidden_processes hidden = {0};
    bool *is_shown = allocate(subject->processes.count, sizeof *is_shown);
    put_filters(source, out);
    for (size_t i = 0, shown = 0; i < subject->ranked.count; i++) {
        const process_findings *findings = subject->ranked.items[i];
        if (!is_shown[findings - subject->processes.items] &&
            (lists_all || (shown < MAX_PROCESSES && is_worth_showing(subject, findings)))) {
            process_group group = group_led_by(subject, findings);
            fputs(shown++ ? "\n\n" : "", out);
            put_processes(subject, &group, out);
            warn_of_group(&warnings, subject, &group);
            for (size_t j = 0; j < group.count; j++) {
                is_shown[group.items[j] - subject->processes.items] = true;
            }
            free(group.items);
        }
    }
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *findings = &subject->processes.items[i];
        if (!is_shown[i]) {
            hidden.count++;
            hidden.by_conclusion[findings->conclusion]++;
            hidden.warned_of += is_warned_of(subject, findings);
        }
    }
    free(is_shown);
    if (hidden.count > 0) {
        put_hidden(hidden, out);
    }
    if (subject->deleted.processes > 0) {
        fprintf(out, "Deleted to fit the disk or its cap: %s process%s.\n",
                count_phrase((double)subject->deleted.processes).text,
                subject->deleted.processes == 1 ? "" : "es");
    }
    if (!lists_all) {
        fputs("Next, --all for every site or --html FILE for a page: tenure report ", out);
        put_shell_word(out, source->path);
        fputc('\n', out);
    }
    put_warnings(&warnings, out);
    string_list_free(&warnings);
}
