/* The page's flame graphs and its table of functions. */
#pragma once

#include "cli/page/parts.h"

json_t *profile_json(page *target, const process_findings *findings);
