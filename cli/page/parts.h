/* What the parts of the page's data share: their limits, and tables that hold each thing once. */
#pragma once

#include "cli/report/report.h"
#include "cli/view/json.h"

#define PAGE_JSON_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(7))

typedef struct json_table {
    json_t *items, *places;
    size_t size; /* of the items, as text */
} json_table;

json_table table_open(void);
json_t *table_place(json_table *table, json_t *item); /* takes over the item */
json_t *table_finish(json_table *table);              /* returns the items */

typedef struct page {
    const report *subject;
    bool has_source;
    unsigned halvings; /* of every limit, for a page that came out too large */
    json_table frames, functions;
} page;

/* How many of `count` things the page takes, if it normally takes `most`. */
static inline size_t page_limit(const page *target, size_t count, size_t most) {
    size_t limit = most >> target->halvings ? most >> target->halvings : 1;
    return count < limit ? count : limit;
}

/* Printable and of bounded length; null for NULL. The first is for names. */
json_t *shown_text(const char *text);
json_t *shown_sentence(const char *text);

/* Does that to every string in the value. */
void show_texts(json_t *value);

/* The position's whole stack, as places in the table of frames. */
json_t *page_stack(page *target, const tenure_process *process, trace_position position);

/* For the page's address: its pid, with a number if earlier programs had that too. */
json_t *process_id_json(const report *subject, const process_findings *findings);
