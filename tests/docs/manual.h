/* The manual's pages, split into prose and fenced blocks. */
#pragma once

#include <glob.h>

#include "base/offline/memory.h"
#include "tests/support/harness.h"

typedef struct fenced_block {
    const char *language, *label; /* the words after the opening fence; "" if missing */
    const char *body;
} fenced_block;

typedef struct manual_page {
    const char *prose;
    LIST(fenced_block) blocks;
} manual_page;

/* README.md and docs/, from the current folder. */
glob_t find_pages(void);

/* The caller frees `blocks.items`; the texts last until the end of the test. */
manual_page read_page(const char *path);
