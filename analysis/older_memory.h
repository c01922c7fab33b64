/* After an attach, what was allocated before has no samples. A cache that only turns over then
 * rises as a leak does, so each rise is held against the growth of the whole heap. */
#pragma once

#include "analysis/findings.h"

/* Fills in `findings->older`, and takes back the verdicts that the whole heap does not bear out. */
void allow_for_older_memory(process_findings *findings, const process_tally *tally);

/* What the samples have added to resident memory at each pick, if tenure attached; else 0. They
 * pile up as the older memory turns over, and so would make a level process climb. */
void find_own_bytes(const process_tally *tally, double bytes[MAX_PICKS]);
