#include "cli/page/words.h"

#include "base/offline/text.h"
#include "cli/report/heading.h"
#include "cli/report/holder_line.h"

#define LEAST_NOTABLE_SHARE 0.01

static size_t count_growing(const process_findings *findings) {
    size_t count = 0;
    while (count < findings->sites.count &&
           findings->sites.items[count].verdict.kind == VERDICT_GROWING) {
        count++;
    }
    return count;
}

const char *tone_of(const process_findings *findings) {
    return process_growth(findings) > 0 ? "growing"
           : findings->lost_bytes > 0   ? "lost"
           : findings->could_be_judged  ? "steady"
                                        : "unknown";
}

static bool has_large_unknown_site(const process_findings *findings) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        if (each->verdict.kind == VERDICT_UNKNOWN &&
            site_size(each)->bytes >= LEAST_NOTABLE_SHARE * recorded_bytes(findings->peak)) {
            return true;
        }
    }
    return false;
}

static char *growth_clause(const process_findings *findings, bool is_filtered) {
    size_t growing = count_growing(findings);
    phrase rate = bytes_phrase(growing ? findings->growth_rate : process_growth(findings));
    phrase none = make_phrase("No %ssite is %sgrowing", is_filtered ? "such " : "",
                              has_large_unknown_site(findings) ? "clearly " : "");
    if (!findings->process->is_tenure) {
        return copy_string("These samples cannot tell what is growing");
    }
    if (growing > 0) {
        return growing == 1 ? format_string("One site is growing, by %s/s", rate.text)
                            : format_string("%s sites are growing, by %s/s in all",
                                            count_phrase((double)growing).text, rate.text);
    }
    if (process_growth(findings) > 0) {
        return format_string("%s, but resident memory climbs %s/s", none.text, rate.text);
    }
    if (findings->sites.count == 0) {
        return format_string("No %sallocation was sampled", is_filtered ? "such " : "");
    }
    return copy_string(
        findings->could_be_judged ? none.text : "Too little was recorded to tell what is growing");
}

bool is_loss_notable(const process_findings *findings) {
    double resident = (double)findings->last->resident_bytes;
    return findings->lost_bytes >
           (process_growth(findings) > 0 ? LEAST_NOTABLE_SHARE * resident : 0);
}

json_t *headline_of(const report *subject, const process_findings *findings) {
    char *growth = growth_clause(findings, filters_samples(&subject->source->options->chosen));
    json_t *headline =
        is_loss_notable(findings)
            ? json_sprintf("%s. %s is lost.", growth, bytes_phrase(findings->lost_bytes).text)
            : json_sprintf("%s.", growth);
    free(growth);
    return headline;
}

/* What the text report writes */

/* An indented line goes on from the one before. */
static json_t *captured_lines(text_builder *taken) {
    char *text = text_end(taken);
    for (char *at = text; (at = strstr(at, "\n  "));) {
        memmove(at, at + 2, strlen(at + 2) + 1);
    }
    json_t *lines = json_array();
    for (char *rest = text, *line = NULL; (line = strsep(&rest, "\n")) && *line;) {
        json_array_append_new(lines, shown_sentence(line));
    }
    free(text);
    return lines;
}

json_t *heading_of(const report *subject, const process_findings *findings) {
    text_builder taken;
    put_heading(subject, findings, text_begin(&taken));
    return captured_lines(&taken);
}

json_t *holder_sentence(const process_findings *findings, const site *each) {
    const site_reach *reach = &each->reach;
    double found = searched_bytes(reach);
    if (found == 0) {
        return json_null();
    }
    text_builder taken;
    FILE *out = text_begin(&taken);
    if (each->was_emptied_by_shutdown && reach->time_s > findings->span_end->time_s) {
        fprintf(out, "of the %s left in the shutdown, ", bytes_phrase(found).text);
    }
    fputs(reach->kind == SITE_LOST ? "lost: nothing points to it" : "", out);
    put_holders((line_writer){.out = out, .width = INT16_MAX}, reach, findings->program, false);
    json_t *lines = captured_lines(&taken);
    json_t *sentence = json_array_size(lines) ? json_incref(json_array_get(lines, 0)) : json_null();
    json_decref(lines);
    return sentence;
}

/* How sure it is */

json_t *verdict_sentence(const process_findings *findings, const site *each) {
    if (!findings->could_be_judged) {
        return json_string("No verdict: this recording cannot give one.");
    }
    if (each->verdict.kind == VERDICT_GROWING) {
        return json_sprintf(
            "Growing by %s/s: its floor still rises late in the run, beyond sampling noise.",
            bytes_with_margin_phrase(each->verdict.rate, each->verdict.rate_margin).text);
    }
    return json_string(
        each->verdict.kind == VERDICT_STEADY
            ? "Steady: its floor does not rise late in the run."
            : "Unknown: too few samples to tell, or a late rise that may be a single "
              "step. Record for longer.");
}

static json_t *basis_of_verdicts(const process_findings *findings) {
    if (findings->span_end->time_s < SHORTEST_SPAN_S) {
        return json_sprintf(
            "The run is too short for verdicts: they take %d checkpoints over at least %d s.",
            FEWEST_PICKS, SHORTEST_SPAN_S);
    }
    if (!findings->could_be_judged) {
        return json_sprintf(
            "Verdicts take %d checkpoints, evenly spread. A program with one thread writes none "
            "while it is idle, unless it runs with --background always. A small --max-disk deletes "
            "them.",
            FEWEST_PICKS);
    }
    return json_sprintf("Verdicts test the rise from %s to %s. A leak under %s would not show, and "
                        "a cache that is still filling looks like a leak.",
                        duration_phrase(findings->judged_from_s).text,
                        duration_phrase(findings->span_end->time_s).text,
                        bytes_phrase(findings->smallest_visible_leak).text);
}

static void add_searches(json_t *sentences, const process_findings *findings) {
    bool has_one = false;
    for (size_t i = 0; i < findings->heaps.count; i++) {
        const tenure_heap_search *used = findings->searches[i].used;
        if (used) {
            json_array_append_new(
                sentences,
                json_sprintf("Held and lost are from a search of the heap %s at %s.",
                             findings->heaps.items[i].name, duration_phrase(used->time_s).text));
            has_one = true;
        }
    }
    if (!has_one) {
        json_array_append_new(sentences, json_string("Who holds the memory is not known: no heap "
                                                     "was searched with success."));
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
    if (subject->source->options->chosen.least_age_s > 0) {
        json_array_append_new(sentences,
                              json_string("The charts count only objects of the least age, so a "
                                          "warm-up shows late in them. Verdicts count every age."));
    }
    return sentences;
}
