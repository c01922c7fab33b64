#include "cli/report/blind_spots.h"

#include "cli/report/sentences.h"
#include "cli/terminal/terminal.h"

/* A smaller process is a helper, such as a shell, and its growth does not matter. */
#define MIN_PEAK_BYTES 1e6
#define MIN_SHARE_OF_HIGHEST_PEAK 0.05

typedef struct blind_spots {
    const gate *limits;
    const report *subject;
    size_t count;
    bool matters;
    bool is_of_one_process;
} blind_spots;

/* Takes over the text. One that fails the gate is named however many came before it. */
static void note(blind_spots *spots, bool matters, char *text) {
    bool fails = matters && spots->limits->fails_on_unchecked;
    if (!spots->is_of_one_process &&
        (spots->count++ < MAX_NAMED_BY_GATE || (fails && !spots->matters))) {
        complain("--fail-on %s%s", fails ? "unchecked matched: " : "", text);
    }
    spots->matters |= matters;
    free(text);
}

static bool has_verdicts(const report *subject) {
    bool has_some = false;
    for (size_t i = 0; i < subject->processes.count; i++) {
        has_some |= subject->processes.items[i].could_be_judged;
    }
    return has_some;
}

static bool is_major_process(const blind_spots *spots, const process_findings *findings) {
    double peak = recorded_bytes(findings->peak);
    return peak >= fmax(fmax(MIN_PEAK_BYTES, spots->limits->least_bytes),
                        MIN_SHARE_OF_HIGHEST_PEAK * spots->subject->highest_peak);
}

static void check_verdicts(blind_spots *spots, const process_findings *findings) {
    const char *command = findings->process->command;
    int pid = findings->process->pid;
    double least = spots->limits->least_bytes;
    char *rise = rise_sentence(findings);
    if (rise) {
        note(spots, fmax(findings->risen.bytes, findings->resident.whole.rise) >= least,
             format_string("growing has no verdict on all of %s (pid %d): %s", command, pid, rise));
    } else if (findings->conclusion == CONCLUSION_RESIDENT_GROWING) {
        note(spots, true,
             format_string("growing counts sites, but the resident memory of %s (pid %d) climbs "
                           "%s/s",
                           command, pid, bytes_phrase(findings->resident.whole.rate).text));
    } else if (findings->conclusion == CONCLUSION_UNDECIDED) {
        double bytes = findings->undecided.bytes;
        note(spots, is_major_process(spots, findings) && bytes > recorded_bytes(findings->peak) / 2,
             format_string("growing has no verdict on %s of %s (pid %d)", bytes_phrase(bytes).text,
                           command, pid));
    }
    free(rise);
}

static void check_growth(blind_spots *spots) {
    const report *subject = spots->subject;
    size_t unjudged = 0;
    bool matters = !has_verdicts(subject) && !spots->is_of_one_process;
    for (size_t i = 0; i < subject->ranked.count; i++) {
        const process_findings *findings = subject->ranked.items[i];
        check_verdicts(spots, findings);
        if (findings->process->is_tenure && findings->conclusion == CONCLUSION_NOT_JUDGED) {
            unjudged++;
            matters |= is_major_process(spots, findings) || findings->lacks_deleted_chunks;
        }
    }
    if (unjudged > 0) {
        note(spots, matters,
             format_string("growing could not judge %zu of %zu processes, which have too few "
                           "checkpoints",
                           unjudged, subject->processes.count));
    }
}

static void check_searches(blind_spots *spots) {
    const report *subject = spots->subject;
    double least = fmax(1, spots->limits->least_bytes);
    size_t unsearched = 0;
    double unsearched_bytes = 0;
    double unsure_bytes = 0;
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *findings = &subject->processes.items[i];
        if (findings->process->end != TENURE_END_EXEC && !findings->was_fully_searched) {
            unsearched++;
            unsearched_bytes = fmax(unsearched_bytes, (double)findings->last->live_bytes);
        }
        unsure_bytes += findings->unsure_bytes;
        if (findings->older.was_attached) {
            note(spots, spots->limits->fails_on_lost,
                 format_string("lost cannot check the %s that %s (pid %d) had before the attach",
                               bytes_phrase(findings->older.bytes_at_attach).text,
                               findings->process->command, findings->process->pid));
        }
    }
    if (unsearched > 0) {
        note(spots, unsearched_bytes >= least,
             format_string("lost could not check %zu of %zu processes, which had no full search "
                           "for paths",
                           unsearched, subject->processes.count));
    }
    if (unsure_bytes >= least) {
        note(spots, true,
             format_string("lost does not count %s that is only perhaps lost",
                           bytes_phrase(unsure_bytes).text));
    }
}

static void check_recording(blind_spots *spots) {
    const report *subject = spots->subject;
    if (subject->obstacle) {
        note(spots, true,
             format_string("cannot check what was not written: %s", subject->obstacle));
    }
    if (count_problems(subject->source) > 0) {
        note(spots, true, copy_string("cannot check a part of the recording that is unreadable"));
    }
    for (size_t i = 0; i < subject->escaped.count; i++) {
        note(spots, true,
             format_string("cannot check %s, which was not recorded",
                           subject->escaped.items[i]->program));
    }
    if (subject->deleted.unjudged > 0) {
        note(spots, true,
             format_string("cannot check %s of the processes that the disk cap deleted",
                           count_phrase((double)subject->deleted.unjudged).text));
    }
}

static void check_allocators(blind_spots *spots) {
    const report *subject = spots->subject;
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *findings = &subject->processes.items[i];
        const char *command = findings->process->command;
        if (!findings->process->is_tenure) {
            note(spots, true,
                 format_string("cannot check %s, a JVM whose samples have no weights", command));
        } else if (findings->linked_allocator) {
            note(spots, true,
                 format_string("cannot check %s, whose allocator is linked into it", command));
        } else if (findings->impossible.count > 0) {
            note(spots, findings->impossible.bytes >= spots->limits->least_bytes,
                 format_string("cannot check all of %s (pid %d), some of whose frees were missed",
                               command, findings->process->pid));
        }
    }
}

static void check_processes(blind_spots *spots) {
    const gate *limits = spots->limits;
    bool asks_both = !limits->fails_on_growing && !limits->fails_on_lost;
    check_allocators(spots);
    if (limits->fails_on_lost || asks_both) {
        check_searches(spots);
    }
    if (limits->fails_on_growing || asks_both) {
        check_growth(spots);
    }
}

bool is_blind_spot(const gate *limits, const report *subject, const process_findings *findings,
                   double highest_peak) {
    process_findings only = *findings;
    report alone = {.source = subject->source,
                    .options = subject->options,
                    .processes = {&only, 1},
                    .ranked = {&findings, 1},
                    .highest_peak = highest_peak};
    blind_spots spots = {.limits = limits, .subject = &alone, .is_of_one_process = true};
    check_processes(&spots);
    return spots.matters;
}

bool complain_of_blind_spots(const gate *limits, const report *subject) {
    blind_spots spots = {.limits = limits, .subject = subject};
    check_recording(&spots);
    check_processes(&spots);
    if (spots.count > MAX_NAMED_BY_GATE) {
        complain("--fail-on has %zu such gaps in all", spots.count);
    }
    return spots.matters;
}
