/* The report for people, on one screen of 100 columns. */
#include <math.h>
#include <sys/wait.h>

#include "cli/site_line.h"
#include "cli/terminal.h"

enum { SCREEN_WIDTH = 100, LIVE_WIDTH = 17, RATE_WIDTH = 11, MOST_PROCESSES = 3 };
enum { SITE_COLUMN = LIVE_WIDTH + RATE_WIDTH + 3 };

typedef struct section {
    const char *title;
    verdict_kind kind;
    size_t most_sites;
    int caller_lines;
} section;

static const section growing = {"GROWING", VERDICT_GROWING, 8, 1};
static const section steady = {"STEADY", VERDICT_STEADY, 5, 0};
static const section unknown = {"UNKNOWN", VERDICT_UNKNOWN, 3, 0};
static const section unjudged = {"", VERDICT_UNKNOWN, 10, 0};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* The heading */

static void put_ending(const report *subject, const process_findings *findings, FILE *out) {
    const observed_end *observed = &subject->options->observed;
    double recorded_s = findings->last->time_s;
    phrase recorded = duration_phrase(recorded_s);
    tenure_end end = findings->process->end;
    if (end == TENURE_END_CUT && observed->pid == findings->process->pid &&
        WIFSIGNALED(observed->wait_status)) {
        double ran_s = (double)(observed->unix_ns - findings->process->start_unix_ns) / 1e9;
        const char *signal = sigabbrev_np(WTERMSIG(observed->wait_status));
        fprintf(out, "ran %s and was killed by SIG%s; the last checkpoint is %s before the end\n",
                duration_phrase(ran_s).text, signal ? signal : "RT",
                duration_phrase(fmax(0, ran_s - recorded_s)).text);
        return;
    }
    static const char *const sentences[][2] = {
        [TENURE_END_EXITED] = {"ran", " and exited"},
        [TENURE_END_EXEC] = {"ran", " and became another program"},
        [TENURE_END_STOPPED] = {"was recorded for", " and stopped recording"},
        [TENURE_END_RUNNING] = {"is running; its last checkpoint is at", ""},
        [TENURE_END_CUT] = {"ran at least", "; it was killed, or its later chunks are not here"},
    };
    fprintf(out, "%s %s%s\n", sentences[end][0], recorded.text, sentences[end][1]);
}

static void put_heading(const report *subject, const process_findings *findings, FILE *out) {
    const tenure_chunk_info *last = findings->last;
    set_style(out, STYLE_BOLD);
    put_text(out, findings->process->command);
    set_style(out, STYLE_PLAIN);
    fprintf(out, " (pid %d) ", findings->process->pid);
    put_ending(subject, findings, out);
    if (last->resident_bytes) {
        fprintf(out, "resident %s, ", bytes_phrase((double)last->resident_bytes).text);
    }
    fprintf(out, "%s live", bytes_phrase((double)last->live_bytes).text);
    if (findings->peak->live_bytes / 2 > last->live_bytes) {
        fprintf(out, " (%s at the peak)", bytes_phrase((double)findings->peak->live_bytes).text);
    }
    if (findings->growth_rate > 0) {
        fprintf(out, ", growing %s/s", bytes_phrase(findings->growth_rate).text);
    } else if (findings->could_be_judged) {
        fputs(", no site is growing", out);
    }
    fputc('\n', out);
}

/* The sites */

static void put_right_aligned(FILE *out, const char *text, size_t width) {
    size_t used = text_width(text);
    fprintf(out, "%*s%s", (int)(used < width ? width - used : 0), "", text);
}

static void put_row(const report *subject, const site *each, const section *part, FILE *out) {
    const sized_estimate *size = site_size(each);
    double margin = (size->range.high - size->range.low) / 2;
    /* With few samples the interval is lopsided, and a margin would reach below zero. */
    char *live = margin < size->bytes / 2
                     ? copy_string(bytes_with_margin_phrase(size->bytes, margin).text)
                     : format_string("~ %s", bytes_phrase(size->bytes).text);
    char *rate = part == &growing ? format_string("%s/s", bytes_phrase(each->verdict.rate).text)
                                  : copy_string("");
    put_right_aligned(out, live, LIVE_WIDTH);
    put_right_aligned(out, rate, RATE_WIDTH);
    fputs("   ", out);
    put_site(subject, each, SITE_COLUMN, SCREEN_WIDTH - SITE_COLUMN,
             subject->options->lists_all ? INT16_MAX : part->caller_lines, out);
    free(live);
    free(rate);
}

static int compare_sizes(const void *a, const void *b) {
    return ORDER(site_size(b)->bytes, site_size(a)->bytes);
}

static void put_section(const report *subject, const process_findings *findings,
                        const section *part, FILE *out) {
    LIST(site) listed = {0};
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        if (each->verdict.kind == part->kind &&
            (part == &growing || site_size(each)->objects > 0)) {
            APPEND(listed) = *each;
        }
    }
    if (listed.count == 0) {
        return;
    }
    if (part != &growing) {
        SORT(listed, compare_sizes);
    }
    fputc('\n', out);
    set_style(out, part == &growing ? STYLE_ALARM : STYLE_BOLD);
    fputs(part->title, out);
    set_style(out, STYLE_PLAIN);
    fprintf(out, "%*s%*s   SITE\n", LIVE_WIDTH - (int)strlen(part->title), "LIVE", RATE_WIDTH,
            part == &growing ? "RATE" : "");

    size_t shown = subject->options->lists_all ? listed.count : part->most_sites;
    double rest = 0;
    for (size_t i = 0; i < listed.count; i++) {
        if (i < shown) {
            put_row(subject, &listed.items[i], part, out);
        } else {
            rest += site_size(&listed.items[i])->bytes;
        }
    }
    if (listed.count > shown) {
        fprintf(out, "%*sand %s more with %s\n", SITE_COLUMN, "",
                count_phrase((double)(listed.count - shown)).text, bytes_phrase(rest).text);
    }
    free(listed.items);
}

static void put_footing(const process_findings *findings, FILE *out) {
    const tenure_chunk_info *last = findings->last;
    fprintf(out, "\n%s live sample%s, %s dropped. ", count_phrase((double)last->live_samples).text,
            plural(last->live_samples),
            last->dropped_samples ? count_phrase((double)last->dropped_samples).text : "none");
    size_t chunks = findings->process->chunk_count;
    if (findings->could_be_judged) {
        fprintf(out, "A leak under %s would not show.\n",
                bytes_phrase(findings->smallest_visible_leak).text);
    } else {
        fprintf(out,
                "Too short for verdicts: they need 8 checkpoints, spread\nover a second or more, "
                "and this has %s.\n",
                count_phrase((double)chunks).text);
    }
}

static void put_process(const report *subject, const process_findings *findings, FILE *out) {
    put_heading(subject, findings, out);
    if (findings->could_be_judged) {
        put_section(subject, findings, &growing, out);
        put_section(subject, findings, &steady, out);
        put_section(subject, findings, &unknown, out);
    } else {
        put_section(subject, findings, &unjudged, out);
    }
    put_footing(findings, out);
}

/* The whole */

static int compare_interest(const void *first, const void *second) {
    const process_findings *a = first;
    const process_findings *b = second;
    int order = ORDER(b->growth_rate, a->growth_rate);
    return order ? order : ORDER(b->peak->live_bytes, a->peak->live_bytes);
}

/* Shells and helpers beside the main program would push it off the screen. */
static bool is_worth_showing(const process_findings *ranked, size_t place) {
    return ranked[place].growth_rate > 0 ||
           ranked[place].peak->live_bytes >= ranked[0].peak->live_bytes / 10;
}

void write_text_report(const report *subject, FILE *out) {
    size_t count = subject->processes.count;
    process_findings *ranked =
        memcpy(allocate(count, sizeof *ranked), subject->processes.items, count * sizeof *ranked);
    qsort(ranked, count, sizeof *ranked, compare_interest);
    size_t shown = 0;
    for (; shown < count && (subject->options->lists_all ||
                             (shown < MOST_PROCESSES && is_worth_showing(ranked, shown)));
         shown++) {
        fputs(shown ? "\n\n" : "", out);
        put_process(subject, &ranked[shown], out);
    }
    size_t growing_count = 0;
    for (size_t i = shown; i < count; i++) {
        growing_count += ranked[i].growth_rate > 0;
    }
    if (shown < count) {
        fprintf(out, "Not shown: %s other process%s, %s growing.\n",
                count_phrase((double)(count - shown)).text, count - shown == 1 ? "" : "es",
                growing_count ? count_phrase((double)growing_count).text : "none");
    }
    free(ranked);

    if (!subject->options->lists_all) {
        bool needs_quotes = strpbrk(subject->path, " \t\"$&()*;<>?[]`|") != NULL;
        fprintf(out, "Every site, with its whole stack: tenure report --all %s",
                needs_quotes ? "'" : "");
        put_text(out, subject->path);
        fputs(needs_quotes ? "'\n" : "\n", out);
    }
    for (size_t i = 0; i < subject->warnings.count; i++) {
        fputs("warning: ", out);
        put_text(out, subject->warnings.items[i]);
        fputc('\n', out);
    }
}
