/* `report --html`: the page's own files and a report's data, as one file. */
#pragma once

#include "cli/report/report.h"

/* The file is replaced whole, or not at all. False, with a complaint, if it cannot be written. */
bool write_page(const report *subject, const char *path, bool has_source);
