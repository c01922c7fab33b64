/* One process on the page: what `report --json` says of it, and what the charts need besides. */
#pragma once

#include "cli/page/parts.h"

json_t *details_json(page *target, const process_findings *findings);
