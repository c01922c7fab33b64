#include "cli/report/gate.h"

#include <math.h>
#include <strings.h>

#include "cli/report/sentences.h"
#include "cli/terminal/terminal.h"
#include "options/settings.h"

enum { MOST_NAMED = 10 };

static bool take_fail_on(gate *limits, char *list) {
    char *rest = NULL;
    const char *word = strtok_r(list, ", ", &rest);
    do {
        bool is_growing = word && strcasecmp(word, "growing") == 0;
        bool is_lost = word && strcasecmp(word, "lost") == 0;
        if (!is_growing && !is_lost) {
            complain("--fail-on is '%s', but must be growing, lost or growing,lost",
                     word ? word : "");
            return false;
        }
        limits->fails_on_growing |= is_growing;
        limits->fails_on_lost |= is_lost;
    } while ((word = strtok_r(NULL, ", ", &rest)));
    return true;
}

bool gate_take_option(gate *limits, report_options *options, int option, char *value) {
    if (option == MIN_SIZE && (limits->least_bytes = parse_size(trimmed(value))) < 0) {
        complain("--min-size is '%s', but must be a size, such as 64k", value);
        return false;
    }
    char *fault = option == SUPPRESSIONS ? suppressions_read(&options->suppressed, value) : NULL;
    if (fault) {
        complain("%s", fault);
        free(fault);
        return false;
    }
    return option != FAIL_ON || take_fail_on(limits, value);
}

static void count_failure(size_t *count, const process_findings *findings, const site *each,
                          const char *what, double bytes) {
    if ((*count)++ < MOST_NAMED) {
        complain("--fail-on matched: %s in %s (pid %d) %s %s", site_name(each),
                 findings->process->command, findings->process->pid, what,
                 bytes_phrase(bytes).text);
    }
}

/* A pass is no proof of health where there was no verdict. */
static void complain_of_open_verdicts(const report *subject) {
    size_t named = 0;
    size_t unjudged = 0;
    for (size_t i = 0; i < subject->ranked.count; i++) {
        const process_findings *findings = subject->ranked.items[i];
        char *rise = rise_sentence(findings);
        if (rise && named++ < MOST_NAMED) {
            complain("--fail-on growing has no verdict on all of %s (pid %d): %s",
                     findings->process->command, findings->process->pid, rise);
        } else if (findings->conclusion == CONCLUSION_RESIDENT_GROWING && named++ < MOST_NAMED) {
            complain("--fail-on growing counts sites, but the resident memory of %s (pid %d) "
                     "climbs %s/s",
                     findings->process->command, findings->process->pid,
                     bytes_phrase(findings->resident.whole.rate).text);
        } else if (findings->conclusion == CONCLUSION_UNDECIDED && named++ < MOST_NAMED) {
            complain("--fail-on growing has no verdict on %s of %s (pid %d)",
                     bytes_phrase(findings->undecided.bytes).text, findings->process->command,
                     findings->process->pid);
        }
        unjudged += findings->process->is_tenure && findings->conclusion == CONCLUSION_NOT_JUDGED;
        free(rise);
    }
    if (unjudged > 0) {
        complain("--fail-on growing could not judge %zu of %zu processes, which have too few "
                 "checkpoints",
                 unjudged, subject->processes.count);
    }
}

bool gate_is_set(const gate *limits) {
    return limits->fails_on_growing || limits->fails_on_lost;
}

bool gate_fails(const gate *limits, const report *subject) {
    double least = fmax(1, limits->least_bytes);
    size_t failures = 0;
    size_t unsearched = 0;
    double unsure_bytes = 0;
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *findings = &subject->processes.items[i];
        if (!findings->process->is_tenure && gate_is_set(limits)) {
            complain("--fail-on cannot check %s, a JVM whose samples have no weights",
                     findings->process->command);
        }
        unsearched += findings->process->end != TENURE_END_EXEC && !findings->was_fully_searched;
        unsure_bytes += findings->unsure_bytes;
        for (size_t j = 0; j < findings->sites.count; j++) {
            const site *each = &findings->sites.items[j];
            if (limits->fails_on_lost && !each->is_suppressed && each->reach.lost_bytes >= least) {
                count_failure(&failures, findings, each, "lost", each->reach.lost_bytes);
            } else if (limits->fails_on_growing && !each->is_suppressed && is_growing(each) &&
                       site_size(each)->bytes >= least) {
                count_failure(&failures, findings, each, "grew to", site_size(each)->bytes);
            }
        }
    }
    if (failures > MOST_NAMED) {
        complain("--fail-on matched %zu more", failures - MOST_NAMED);
    }
    if (gate_is_set(limits) && subject->processes.count == 0) {
        complain("--fail-on had nothing to check");
    }
    if (limits->fails_on_growing && failures == 0) {
        complain_of_open_verdicts(subject);
    }
    if (limits->fails_on_lost && unsearched > 0) {
        complain("--fail-on lost could not check %zu of %zu processes, which had no full search "
                 "for paths",
                 unsearched, subject->processes.count);
    }
    if (limits->fails_on_lost && unsure_bytes >= least) {
        complain("--fail-on lost does not count %s that is only perhaps lost",
                 bytes_phrase(unsure_bytes).text);
    }
    return failures > 0;
}
