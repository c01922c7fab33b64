/* The processes that ran side by side, and what they come to together. */
#pragma once

#include "cli/page/parts.h"

/* The groups that have any of the first so many processes in the report's ranking. */
json_t *page_workers(page *target, size_t listed);
