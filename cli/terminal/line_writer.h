/* Fills a column with pieces of text, none of which is broken. */
#pragma once

#include "cli/terminal/terminal.h"

typedef struct line_writer {
    FILE *out;
    size_t indent, width;
    size_t used; /* of the width */
    int spare_lines;
} line_writer;

/* Takes over `text`. False if it has no room left. */
bool put_piece(line_writer *line, const char *gap, char *text, text_style style);

/* Whole lines of the screen, broken between words but not inside an amount. The first line starts
 * at one column, and the others at another. */
void put_paragraph(FILE *out, size_t first_indent, size_t indent, const char *text,
                   text_style style);
