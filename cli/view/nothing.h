/* Why a command has nothing to show. */
#pragma once

#include "cli/view/view.h"

/* One line on why there is nothing of that measure. Returns the exit status. */
int complain_of_nothing(const view *source, measure by);
