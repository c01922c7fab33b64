#include "cli/report/gate.h"

#include <math.h>
#include <strings.h>

#include "cli/report/blind_spots.h"
#include "cli/terminal/terminal.h"
#include "options/settings.h"

static bool take_fail_on(gate *limits, char *list) {
    char *rest = NULL;
    const char *word = strtok_r(list, ", ", &rest);
    do {
        bool *flag = !word                                ? NULL
                     : strcasecmp(word, "growing") == 0   ? &limits->fails_on_growing
                     : strcasecmp(word, "lost") == 0      ? &limits->fails_on_lost
                     : strcasecmp(word, "unchecked") == 0 ? &limits->fails_on_unchecked
                                                          : NULL;
        if (!flag) {
            complain("--fail-on is '%s', but must list growing, lost or unchecked",
                     word ? word : "");
            return false;
        }
        *flag = true;
    } while ((word = strtok_r(NULL, ", ", &rest)));
    return true;
}

static bool take_suppressions(suppressions *known, const char *path) {
    char *doubt = NULL;
    char *fault = suppressions_read(known, path, &doubt);
    bool is_taken = !fault;
    if (fault || doubt) {
        complain("%s", fault ? fault : doubt);
    }
    free(fault);
    free(doubt);
    return is_taken;
}

bool gate_take_option(gate *limits, report_options *options, int option, char *value) {
    if (option == MIN_SIZE && (limits->least_bytes = parse_size(trimmed(value))) < 0) {
        complain("--min-size is '%s', but must be a size, such as 64k", value);
        return false;
    }
    if (option == SUPPRESSIONS) {
        return take_suppressions(&options->suppressed, value);
    }
    return option != FAIL_ON || take_fail_on(limits, value);
}

static void count_failure(size_t *count, const process_findings *findings, const site *each,
                          const char *what, double bytes) {
    if ((*count)++ < MAX_NAMED_BY_GATE) {
        complain("--fail-on matched: %s in %s (pid %d) %s %s", site_name(each),
                 findings->process->command, findings->process->pid, what,
                 bytes_phrase(bytes).text);
    }
}

bool gate_is_set(const gate *limits) {
    return limits->fails_on_growing || limits->fails_on_lost || limits->fails_on_unchecked;
}

static bool has_lost_enough(const gate *limits, const site *each) {
    return limits->fails_on_lost && !each->is_suppressed &&
           each->reach.lost_bytes >= fmax(1, limits->least_bytes);
}

static bool has_grown_enough(const gate *limits, const site *each) {
    return limits->fails_on_growing && !each->is_suppressed && is_growing(each) &&
           site_size(each)->bytes >= fmax(1, limits->least_bytes);
}

gate_outcome gate_outcome_of(const gate *limits, const report *subject,
                             const process_findings *findings) {
    for (size_t i = 0; i < findings->sites.count; i++) {
        const site *each = &findings->sites.items[i];
        if (has_lost_enough(limits, each) || has_grown_enough(limits, each)) {
            return GATE_MATCHES;
        }
    }
    if (!limits->fails_on_unchecked || !is_blind_spot(limits, subject, findings, 0)) {
        return GATE_PASSES;
    }
    return is_blind_spot(limits, subject, findings, INFINITY) ? GATE_FAILS_UNCHECKED
                                                              : GATE_FAILS_IF_LARGE;
}

/* Their sites are not known, so this holds only where every loss counts. */
static bool matches_deleted(const gate *limits, const report *subject) {
    return limits->fails_on_lost && subject->deleted.losing > 0 && limits->least_bytes <= 1 &&
           subject->options->suppressed.count == 0;
}

bool gate_fails(const gate *limits, const report *subject) {
    size_t failures = 0;
    if (matches_deleted(limits, subject)) {
        complain("--fail-on matched: %s of the processes that the disk cap deleted had lost memory",
                 count_phrase((double)subject->deleted.losing).text);
        failures++;
    }
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_findings *findings = &subject->processes.items[i];
        for (size_t j = 0; j < findings->sites.count; j++) {
            const site *each = &findings->sites.items[j];
            if (has_lost_enough(limits, each)) {
                count_failure(&failures, findings, each, "lost", each->reach.lost_bytes);
            } else if (has_grown_enough(limits, each)) {
                count_failure(&failures, findings, each, "grew to", site_size(each)->bytes);
            }
        }
    }
    if (failures > MAX_NAMED_BY_GATE) {
        complain("--fail-on matched %zu more", failures - MAX_NAMED_BY_GATE);
    }
    bool is_blind = gate_is_set(limits) && complain_of_blind_spots(limits, subject);
    return failures > 0 || (is_blind && limits->fails_on_unchecked);
}
