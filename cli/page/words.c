#include "cli/page/words.h"

#include <ctype.h>

#include "base/offline/text.h"
#include "cli/report/heading.h"
#include "cli/report/holder_line.h"
#include "cli/report/sentences.h"

/* Takes over the text. */
static json_t *taken_sentence(char *text) {
    json_t *shown = shown_sentence(text);
    free(text);
    return shown;
}

const char *tone_of(const process_findings *findings) {
    return findings->conclusion <= CONCLUSION_RESIDENT_GROWING ? "growing"
           : findings->lost_bytes > 0                          ? "lost"
           : findings->conclusion == CONCLUSION_STEADY         ? "steady"
                                                               : "unknown";
}

json_t *headline_of(const report *subject, const process_findings *findings) {
    char *growth = conclusion_clause(findings, filters_samples(&subject->source->options->chosen));
    growth[0] = (char)toupper(growth[0]);
    json_t *headline =
        findings->is_loss_notable
            ? json_sprintf("%s. %s is lost.", growth, bytes_phrase(findings->lost_bytes).text)
            : json_sprintf("%s.", growth);
    free(growth);
    return headline;
}

json_t *heading_json(const report *subject, const process_findings *findings) {
    heading words = heading_of(subject, findings);
    text_builder builder;
    FILE *out = text_begin(&builder);
    put_process_name(findings->process, out);
    fputs(words.ending, out);
    json_t *lines = json_pack("[o]", taken_sentence(text_end(&builder)));
    if (words.memory) {
        json_array_append_new(lines, shown_sentence(words.memory));
    }
    for (size_t i = 0; i < words.remarks.count; i++) {
        json_array_append_new(lines, shown_sentence(words.remarks.items[i].text));
    }
    heading_free(&words);
    return lines;
}

json_t *holder_sentence(const process_findings *findings, const site *each) {
    const site_reach *reach = &each->reach;
    double found = searched_bytes(reach);
    if (found == 0) {
        return json_null();
    }
    text_builder builder;
    FILE *out = text_begin(&builder);
    if (each->was_emptied_by_shutdown && reach->search->time_s > findings->span_end->time_s) {
        fprintf(out, "of the %s left at the end, ", bytes_phrase(found).text);
    }
    if (has_holders_to_show(reach)) {
        put_holders((line_writer){.out = out, .width = INT16_MAX}, reach, findings, false);
    } else {
        fputs("lost: nothing points to it", out);
    }
    return taken_sentence(text_end(&builder));
}

json_t *remarks_json(const process_findings *findings, const site *each) {
    string_list remarks = site_remarks(findings, each);
    json_t *listed = json_array();
    for (size_t i = 0; i < remarks.count; i++) {
        json_array_append_new(listed, shown_sentence(remarks.items[i]));
    }
    string_list_free(&remarks);
    return listed;
}

/* Takes over the text. The command may be NULL. */
static json_t *advice_json(char *text, const char *command) {
    return json_pack("{s:o, s:s?}", "sentence", taken_sentence(text), "command", command);
}

json_t *missing_holders_json(const process_findings *findings) {
    const tenure_process *process = findings->process;
    if (!process->is_tenure) {
        return findings->last->has_search
                   ? json_null()
                   : advice_json(
                         copy_string(
                             "Who holds these objects is not known. That takes a dump with paths:"),
                         "jcmd PID JFR.dump filename=now.jfr path-to-gc-roots=true");
    }
    const char *problem = NULL;
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const heap_reach *heap = &findings->searches[i];
        if (heap->used) {
            return json_null();
        }
        problem = !problem && heap->latest ? heap->latest->problem : problem;
    }
    problem = problem ? problem : obstacle_to_any_search(findings);
    if (problem) {
        return advice_json(format_string("Who holds the memory could not be found: %s.", problem),
                           NULL);
    }
    if (process->end == TENURE_END_RUNNING) {
        bool is_here = is_recorded_here(process->pid);
        return advice_json(
            format_string("Who holds the memory is not known yet, since no search has been asked "
                          "for. Run this%s, and then make the page again:",
                          is_here ? "" : " with its pid outside its container"),
            is_here ? make_phrase("tenure dump %d --paths", process->pid).text
                    : "tenure dump PID --paths");
    }
    return advice_json(
        copy_string("Who holds the memory is not known, since the recording ended "
                    "without a search. Next time, ask for one while the process runs:"),
        "tenure dump PID --paths");
}

/* Totals */

static bool reads_the_same(double bytes, double other) {
    return strcmp(bytes_phrase(bytes).text, bytes_phrase(other).text) == 0;
}

static void put_parts_of_total(const growth_profile *sums, FILE *out) {
    const double *parts = sums->live_parts;
    fprintf(out, "The charts have %s at %s", bytes_phrase(sums->of[FIGURE_LIVE].total).text,
            duration_phrase(sums->chunk->time_s).text);
    if (parts[PART_MAPPINGS] + parts[PART_STACKS] > 0) {
        fprintf(out, ": %s of live objects", bytes_phrase(parts[PART_LIVE]).text);
    }
    if (parts[PART_MAPPINGS] > 0) {
        fprintf(out, " + %s of mappings", bytes_phrase(parts[PART_MAPPINGS]).text);
    }
    if (parts[PART_STACKS] > 0) {
        fprintf(out, " + %s of thread stacks", bytes_phrase(parts[PART_STACKS]).text);
    }
}

json_t *total_sentence(const report *subject, const process_findings *findings,
                       const growth_profile *sums) {
    double resident = findings->resident.last.bytes[PART_LIVE];
    double headed = isnan(resident) ? (double)findings->last->live_bytes : resident;
    if (!findings->process->is_tenure || reads_the_same(headed, sums->of[FIGURE_LIVE].total)) {
        return json_null();
    }
    text_builder builder;
    FILE *out = text_begin(&builder);
    put_parts_of_total(sums, out);
    fprintf(out, ". The heading's %s live %s.", bytes_phrase(headed).text,
            reads_the_same(headed, sums->live_parts[PART_LIVE])  ? "is the objects alone"
            : filters_samples(&subject->source->options->chosen) ? "is not filtered"
            : sums->chunk != findings->last
                ? "is from the last checkpoint, which is later"
                : "counts only the part of the objects that is resident");
    return taken_sentence(text_end(&builder));
}

/* How sure it is */

json_t *verdict_sentence(const process_findings *findings, const site *each) {
    if (!findings->could_be_judged) {
        return json_string("No verdict: this recording cannot give one.");
    }
    if (is_growing(each)) {
        return json_sprintf(
            "Growing by %s/s: its floor keeps rising, beyond sampling noise.",
            bytes_with_margin_phrase(each->verdict.rate, each->verdict.rate_margin).text);
    }
    if (each->beside_older == OLDER_REPLACED || each->beside_older == OLDER_UNTOLD) {
        return json_string(
            "No verdict: it rises, but what it allocated before the attach was not seen.");
    }
    return json_string(
        is_replacing(each) ? "Not growing: it rises only as much as another site falls."
        : each->verdict.kind == VERDICT_STEADY
            ? "Steady: its floor does not rise late in the run."
            : "Unknown: too few samples to tell, or a rise that is too recent to judge.");
}

static json_t *basis_of_verdicts(const process_findings *findings) {
    char *limits = limits_sentence(findings);
    json_t *basis = findings->could_be_judged
                        ? json_sprintf("Verdicts test the rise from %s to %s. %s A cache that is "
                                       "still filling looks like a leak.",
                                       duration_phrase(findings->judged_from_s).text,
                                       duration_phrase(findings->span_end->time_s).text, limits)
                        : json_string(limits);
    free(limits);
    return basis;
}

static void add_searches(json_t *sentences, const process_findings *findings) {
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_search *used = findings->searches[i].used;
        if (used) {
            json_array_append_new(
                sentences,
                json_sprintf("Held and lost are from a search of the heap %s at %s.",
                             findings->heaps.items[i].name, duration_phrase(used->time_s).text));
        }
    }
}

json_t *certainty_of(const report *subject, const process_findings *findings) {
    const tenure_chunk_info *last = findings->last;
    if (!findings->process->is_tenure) {
        return json_pack("[s]", "Another recorder took these samples, and gave them no weights. So "
                                "figures are counts of samples, not bytes, and there are no "
                                "verdicts. Many old samples at one site are a hint, not proof.");
    }
    json_t *sentences = json_pack(
        "[o, o]", basis_of_verdicts(findings),
        json_sprintf("The last checkpoint has %s live sample%s, and %s dropped.",
                     count_phrase((double)last->live_samples).text, plural(last->live_samples),
                     last->dropped_samples ? count_phrase((double)last->dropped_samples).text
                                           : "none"));
    if (findings->sites.count > 0) {
        json_array_append_new(
            sentences, json_string("Sizes are estimates. ± and the bands around a site's trend are "
                                   "95% intervals; ~ marks an estimate from very few samples."));
        add_searches(sentences, findings);
    }
    if (findings->older.was_attached) {
        json_array_append_new(sentences,
                              json_string("Times count from the attach. Sites, ages and the flame "
                                          "graph have only what was allocated since."));
    }
    if (subject->source->options->chosen.least_age_s > 0) {
        json_array_append_new(sentences,
                              json_string("The charts count only objects of the least age, so a "
                                          "warm-up shows late in them. Verdicts count every age."));
    }
    return sentences;
}
