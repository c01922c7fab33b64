/* What the gate could not judge, search or record. */
#pragma once

#include "cli/report/gate.h"

/* Says each on standard error. Returns whether one could hide a failure of the gate. */
bool complain_of_blind_spots(const gate *limits, const report *subject);
