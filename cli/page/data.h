/* All that the report page shows. cli/page/web/data.d.ts describes it; unlike `report --json`, it
 * is no promise. */
#pragma once

#include "cli/report/report.h"

/* JSON with no '<' in it, so that it cannot end its element. Its size is bounded, whatever the
 * recording's. Free the result. */
char *page_data(const report *subject, bool has_source);
