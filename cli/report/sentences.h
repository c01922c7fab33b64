/* The findings in words, for the text report, the page and the gate alike. Free the results. They
 * have names from the recording, so make them printable. */
#pragma once

#include "analysis/findings.h"

/* In lower case and without a full stop, as in "one site is growing, by 4.0 MB/s". */
char *conclusion_clause(const process_findings *findings, bool is_filtered);

/* What rose without a verdict, by how much, and how much longer to record. NULL if nothing did. */
char *rise_sentence(const process_findings *findings);

/* Which leaks would not show, or why there are no verdicts. */
char *limits_sentence(const process_findings *findings);

/* When the sizes of emptied sites were measured. */
char *shutdown_sentence(const process_findings *findings);

/* What a site's verdict and size leave unsaid. */
string_list site_remarks(const process_findings *findings, const site *each);

/* What an attach leaves unseen, and what the sites are judged against. NULL without one. */
char *attach_sentence(const process_findings *findings);
