#include "cli/report/sentences.h"

#include "base/phrases.h"
#include "cli/view/stack_line.h"

static phrase sites_phrase(size_t count) {
    return count == 1 ? make_phrase("one site")
                      : make_phrase("%s sites", count_phrase((double)count).text);
}

char *conclusion_clause(const process_findings *findings, bool is_filtered) {
    const char *such = is_filtered ? "such " : "";
    size_t growing = findings->growing_count;
    if (!findings->process->is_tenure) {
        return copy_string("these samples cannot tell what is growing");
    }
    switch (findings->conclusion) {
    case CONCLUSION_GROWING:
        return format_string("%s %s growing, by %s/s%s", sites_phrase(growing).text,
                             growing == 1 ? "is" : "are", bytes_phrase(findings->growth_rate).text,
                             growing == 1 ? "" : " in all");
    case CONCLUSION_RESIDENT_GROWING:
        return format_string(
            "resident memory climbs %s/s, and %s", bytes_phrase(findings->resident.whole.rate).text,
            findings->older.untold.count > 0 ? "it cannot be told yet by which site"
                                             : "no site explains it");
    case CONCLUSION_NOT_JUDGED:
        return copy_string("too little was recorded to tell what is growing");
    case CONCLUSION_RISEN:
        if (findings->older.was_attached && findings->older.whole.kind == VERDICT_GROWING) {
            return format_string("the heap grows by %s/s, and it cannot be told yet by which site",
                                 bytes_phrase(findings->older.whole.rate).text);
        }
        if (findings->older.untold.count > 0 && !has_whole_heap_grown(findings)) {
            return format_string(
                "the heap as a whole is level, but %s rose and cannot be judged yet",
                sites_phrase(findings->older.untold.count).text);
        }
        return copy_string("memory rose, but it is too early to call that a leak");
    case CONCLUSION_UNDECIDED:
        if (findings->impossible.count > 0) {
            return format_string("frees were missed, so %s could not be judged",
                                 sites_phrase(findings->impossible.count).text);
        }
        if (findings->older.replacing.count > 0) {
            return format_string("the heap is level: %s rose, but the older memory fell by as much",
                                 sites_phrase(findings->older.replacing.count).text);
        }
        return format_string("no leak was found, but %s with %s could not be judged",
                             sites_phrase(findings->undecided.count).text,
                             bytes_phrase(findings->undecided.bytes).text);
    default:
        return findings->sites.count == 0 ? format_string("no %sallocation was sampled", such)
               : findings->replacing.count > 0
                   ? format_string("nothing grows on balance: %s only take%s over others' memory",
                                   sites_phrase(findings->replacing.count).text,
                                   findings->replacing.count == 1 ? "s" : "")
                   : format_string("no %ssite is growing", such);
    }
}

static phrase advice_phrase(const process_findings *findings, double seconds) {
    return make_phrase("%s %s longer to tell", findings->idle_s > 0 ? "keep it busy" : "record",
                       duration_phrase(seconds).text);
}

char *rise_sentence(const process_findings *findings) {
    const site_count *risen = &findings->risen;
    phrase advice = advice_phrase(findings, findings->record_longer_s);
    if (!risen->largest && findings->conclusion == CONCLUSION_RISEN &&
        findings->resident.whole.rise == 0) {
        return format_string("The whole heap has risen: %s.", advice.text);
    }
    if (!risen->largest) {
        return findings->conclusion == CONCLUSION_RISEN
                   ? format_string("Resident memory rose by %s: %s.",
                                   bytes_phrase(findings->resident.whole.rise).text, advice.text)
                   : NULL;
    }
    double rise = risen->largest->verdict.rise;
    phrase others = make_phrase(", and %s more by %s", sites_phrase(risen->count - 1).text,
                                bytes_phrase(risen->bytes - rise).text);
    char *name = brief_function_name(risen->largest->position);
    char *sentence = format_string("%s rose by %s%s: %s.", name, bytes_phrase(rise).text,
                                   risen->count > 1 ? others.text : "", advice.text);
    free(name);
    return sentence;
}

char *attach_sentence(const process_findings *findings) {
    const older_findings *older = &findings->older;
    if (!older->was_attached) {
        return NULL;
    }
    phrase course = older->whole.kind == VERDICT_GROWING
                        ? make_phrase("grows by %s/s", bytes_phrase(older->whole.rate).text)
                    : older->whole.rise > 0
                        ? make_phrase("rose by %s", bytes_phrase(older->whole.rise).text)
                        : make_phrase("does not grow");
    char *whole =
        !findings->could_be_judged || isnan(older->whole_bytes)
            ? copy_string("A site that rises may only be replacing it.")
            : format_string("Sites are judged against %s, which has %s and %s.",
                            older->is_counted ? "malloc's whole heap" : "all anonymous memory",
                            bytes_phrase(older->whole_bytes).text, course.text);
    char *sentence = format_string(
        "The %s that it had at the attach has no sites, and was not checked for leaks. %s",
        bytes_phrase(older->bytes_at_attach).text, whole);
    free(whole);
    return sentence;
}

char *limits_sentence(const process_findings *findings) {
    if (findings->could_be_judged) {
        phrase quiet = bytes_phrase(findings->smallest_visible_leak);
        phrase busy = bytes_phrase(findings->smallest_visible_leak_if_busy);
        phrase differs = make_phrase(" (%s at a busy site)", busy.text);
        return format_string("An even leak under %s would not show%s; others take more.",
                             quiet.text, strcmp(quiet.text, busy.text) ? differs.text : "");
    }
    phrase longer = duration_phrase(findings->record_longer_s);
    if (findings->span_end->time_s < SHORTEST_SPAN_S) {
        return format_string("The run is too short to tell what is growing: that takes at least "
                             "%s more.",
                             longer.text);
    }
    if (findings->lacks_deleted_chunks) {
        return format_string("To tell what is growing takes %d checkpoints, evenly spread.",
                             MIN_PICKS);
    }
    return format_string("To tell what is growing takes %d checkpoints, evenly spread: about %s "
                         "more. A program with one thread writes none while it is idle, unless it "
                         "runs with --background always.",
                         MIN_PICKS, longer.text);
}

char *shutdown_sentence(const process_findings *findings) {
    return format_string("At %s%s.", duration_phrase(findings->span_end->time_s).text,
                         findings->saw_shutdown ? ", before the shutdown freed it"
                                                : "; it was freed before the last checkpoint");
}

/* Two sites of one function are told apart by their callers. */
static char *replaced_name(const site *each) {
    char *name = brief_function_name(each->replaces);
    if (compare_site_functions(each->position, each->replaces) != 0 ||
        !each->replaced_caller.location) {
        return name;
    }
    char *caller = brief_function_name(each->replaced_caller);
    char *both = format_string("%s ← %s", name, caller);
    free(caller);
    free(name);
    return both;
}

string_list site_remarks(const process_findings *findings, const site *each) {
    string_list remarks = {0};
    if (each->has_missed_frees) {
        APPEND(remarks) = copy_string("its frees were missed, so it has less than this");
    }
    if (is_replacing(each)) {
        char *name = replaced_name(each);
        APPEND(remarks) = format_string(
            "replaces %s, which gives up as much, in like objects%s", name,
            each->verdict.kind == VERDICT_STEADY ? "" : "; a leak could also be pushing those out");
        free(name);
    }
    if (each->beside_older == OLDER_REPLACED) {
        APPEND(remarks) =
            copy_string("replaces memory from before the attach, as a cache does that turns over");
    } else if (each->beside_older == OLDER_MATCHED) {
        APPEND(remarks) =
            copy_string("other sites rise too, but this one's rise fits the whole heap's");
    }
    if (has_risen(findings, each)) {
        APPEND(remarks) = format_string(
            "rose by %s%s: %s", bytes_phrase(each->verdict.rise).text,
            each->beside_older == OLDER_UNTOLD ? ", perhaps only in place of older memory" : "",
            advice_phrase(findings, each->verdict.record_longer_s).text);
    }
    if (is_growing(each) && each->verdict.paused_s > 0) {
        APPEND(remarks) = format_string("paused for the last %s, but has given nothing back",
                                        duration_phrase(each->verdict.paused_s).text);
    }
    if (each->piece_bytes > 0 && (is_growing(each) || has_risen(findings, each))) {
        APPEND(remarks) = format_string(
            "taken in pieces of %s: if a pool hands them out, the caller shown may be innocent, "
            "and only found it empty. To see inside, turn the pool off, or report its objects "
            "with tenure_alloc (tenure.h)",
            bytes_phrase(each->piece_bytes).text);
    }
    if (each->ends_at_cgo && (is_growing(each) || has_risen(findings, each) || is_losing(each))) {
        APPEND(remarks) = copy_string("its stack ends at cgo, so the Go function that made this "
                                      "call is not known");
    }
    return remarks;
}
