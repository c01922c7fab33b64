/* What the gate could not judge, search or record. */
#pragma once

#include "cli/report/gate.h"

/* Says each on standard error. Returns whether one could hide a failure of the gate. */
bool complain_of_blind_spots(const gate *limits, const report *subject);

/* The same for one process, in silence, as if the largest of all had `highest_peak` bytes. */
bool is_blind_spot(const gate *limits, const report *subject, const process_findings *findings,
                   double highest_peak);
