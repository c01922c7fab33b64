/* Finds the sites that only take over what others give up, as when requests replace a cache that
 * other code loaded. A leak that pushes a cache out also keeps the sum level, so that alone excuses
 * nothing. */
#pragma once

#include "analysis/site.h"

/* Sets their `replaces`, and takes back their verdicts. The sites need their holders first. */
void find_replacements(site *sites, size_t count);
