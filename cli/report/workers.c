#include "cli/report/workers.h"

#include "base/offline/text.h"
#include "cli/terminal/line_writer.h"

enum { INDENT = 2 };

typedef struct lifetime {
    double from_s, to_s;
} lifetime;

static lifetime lifetime_of(const process_findings *findings) {
    const tenure_process *process = findings->process;
    double start_s = (double)process->start_unix_ns / 1e9;
    bool is_running = process->end == TENURE_END_RUNNING;
    return (lifetime){start_s, is_running ? INFINITY : start_s + last_chunk(process)->time_s};
}

static bool is_same_program(const process_findings *a, const process_findings *b) {
    return a->program && b->program && strcmp(a->program->path, b->program->path) == 0 &&
           strcmp(a->program->build_id, b->program->build_id) == 0 &&
           strcmp(a->process->command, b->process->command) == 0;
}

/* The unbroken time in which some process of the program ran. Processes are in order of start. */
static lifetime stretch_around(const report *subject, const process_findings *first) {
    lifetime stretch = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *each = &subject->processes.items[i];
        if (!is_same_program(each, first)) {
            continue;
        }
        lifetime life = lifetime_of(each);
        if (life.from_s > stretch.to_s && each > first) {
            break;
        }
        stretch.from_s = life.from_s > stretch.to_s ? life.from_s : stretch.from_s;
        stretch.to_s = fmax(stretch.to_s, life.to_s);
    }
    return stretch;
}

process_group workers_beside(const report *subject, const process_findings *first) {
    lifetime stretch = stretch_around(subject, first);
    process_group workers = {0};
    for (size_t i = 0; i < subject->ranked.count; i++) {
        const process_findings *each = subject->ranked.items[i];
        double start_s = lifetime_of(each).from_s;
        if (each == first || (is_same_program(each, first) && start_s >= stretch.from_s &&
                              start_s <= stretch.to_s)) {
            APPEND(workers) = each;
        }
    }
    return workers;
}

static void put_counts(const size_t *counts, const char *const *words, size_t kinds, FILE *out) {
    const char *separator = "";
    for (size_t i = 0; i < kinds; i++) {
        if (counts[i] > 0) {
            fprintf(out, "%s%s %s", separator, count_phrase((double)counts[i]).text, words[i]);
            separator = ", ";
        }
    }
}

char *workers_ending(const process_group *workers) {
    static const char *const endings[] = {[TENURE_END_EXITED] = "exited",
                                          [TENURE_END_EXEC] = "became another program",
                                          [TENURE_END_STOPPED] = "stopped recording",
                                          [TENURE_END_RUNNING] = "running",
                                          [TENURE_END_CUT] = "killed or cut short"};
    enum { ENDINGS = sizeof endings / sizeof *endings };
    size_t by_ending[ENDINGS] = {0};
    for (size_t i = 0; i < workers->count; i++) {
        by_ending[workers->items[i]->process->end]++;
    }
    text_builder builder;
    FILE *out = text_begin(&builder);
    fprintf(out, " (%s processes, summed): ", count_phrase((double)workers->count).text);
    put_counts(by_ending, endings, ENDINGS, out);
    return text_end(&builder);
}

static double growth_of_workers(const process_group *workers) {
    double growth = 0;
    for (size_t i = 0; i < workers->count; i++) {
        growth += process_growth(workers->items[i]);
    }
    return growth;
}

char *workers_conclusion(const process_group *workers) {
    static const char *const conclusions[CONCLUSIONS] = {
        [CONCLUSION_GROWING] = "growing",
        [CONCLUSION_RESIDENT_GROWING] = "growing in resident memory alone",
        [CONCLUSION_NOT_JUDGED] = "with too little recorded to judge",
        [CONCLUSION_RISEN] = "that rose",
        [CONCLUSION_UNDECIDED] = "undecided",
        [CONCLUSION_STEADY] = "steady"};
    size_t by_conclusion[CONCLUSIONS] = {0};
    double lost_bytes = 0;
    for (size_t i = 0; i < workers->count; i++) {
        by_conclusion[workers->items[i]->conclusion]++;
        lost_bytes += workers->items[i]->lost_bytes;
    }
    text_builder builder;
    FILE *out = text_begin(&builder);
    put_counts(by_conclusion, conclusions, CONCLUSIONS, out);
    double growth = growth_of_workers(workers);
    if (growth > 0) {
        fprintf(out, "; together they grow by %s/s", bytes_phrase(growth).text);
    }
    if (lost_bytes > 0) {
        fprintf(out, "; %s lost", bytes_phrase(lost_bytes).text);
    }
    return text_end(&builder);
}

void put_workers_heading(const process_group *workers, FILE *out) {
    char *ending = workers_ending(workers);
    char *summary = workers_conclusion(workers);
    set_style(out, STYLE_BOLD);
    put_text(out, workers->items[0]->process->command);
    set_style(out, STYLE_PLAIN);
    fprintf(out, "%s\n", ending);
    put_paragraph(out, 0, INDENT, summary,
                  growth_of_workers(workers) > 0 ? STYLE_ALARM : STYLE_BOLD);
    free(summary);
    free(ending);
}
