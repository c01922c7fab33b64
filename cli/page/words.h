/* The page's verdicts, in plain words. */
#pragma once

#include "analysis/growth_profile.h"
#include "cli/page/parts.h"

/* "growing", "lost", "steady" or "unknown": what the headline comes to. */
const char *tone_of(const process_findings *findings);
json_t *headline_of(const report *subject, const process_findings *findings);

/* Lists of sentences: the text report's heading, and how far the verdicts can be trusted. */
json_t *heading_json(const report *subject, const process_findings *findings);
json_t *certainty_of(const report *subject, const process_findings *findings);

json_t *verdict_sentence(const process_findings *findings, const site *each);
json_t *remarks_json(const process_findings *findings, const site *each);
json_t *holder_sentence(const process_findings *findings, const site *each); /* or null */

/* Why the charts' total is not the heading's live bytes; null if it is. */
json_t *total_sentence(const report *subject, const process_findings *findings,
                       const growth_profile *sums);

/* If no search has found any holders, a sentence on why, and perhaps a command; else null. */
json_t *missing_holders_json(const process_findings *findings);
