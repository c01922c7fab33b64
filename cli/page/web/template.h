/* The report page, which the build assembles from this folder's files. */
#pragma once

#define PAGE_DATA_MARK "@DATA@"

/* Has that mark once, where the report's JSON goes. */
extern const char page_template[];
