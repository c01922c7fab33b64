/* The page's verdicts, in plain words. */
#pragma once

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
