#include "cli/terminal/line_writer.h"

#include "base/offline/memory.h"

bool put_piece(line_writer *line, const char *gap, char *text, text_style style) {
    char *safe = printable(text);
    free(text);
    shorten(safe, line->width);
    size_t needed = strlen(gap) + text_width(safe);
    bool fits = line->used + needed <= line->width;
    if (!fits && line->spare_lines > 0) {
        line->spare_lines--;
        fprintf(line->out, "\n%*s", (int)line->indent, "");
        line->used = 0;
        needed -= strlen(gap);
        gap = "";
        fits = true;
    }
    if (fits) {
        fputs(gap, line->out);
        set_style(line->out, style);
        fputs(safe, line->out);
        set_style(line->out, STYLE_PLAIN);
        line->used += needed;
    }
    free(safe);
    return fits;
}

/* A unit stays with its number, and a sign with what follows it. */
static const char *next_break(const char *text) {
    const char *space = strchrnul(text, ' ');
    while (*space && (space == text || strchr("0123456789+", space[-1]))) {
        space = strchrnul(space + 1, ' ');
    }
    return space;
}

void put_paragraph(FILE *out, size_t first_indent, size_t indent, const char *text,
                   text_style style) {
    char *safe = printable(text);
    size_t column = first_indent;
    fprintf(out, "%*s", (int)column, "");
    set_style(out, style);
    for (char *word = safe, *rest = NULL; word; word = rest) {
        char *end = (char *)next_break(word);
        rest = *end ? end + 1 : NULL;
        *end = '\0';
        if (word != safe && column + 1 + text_width(word) > SCREEN_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (word != safe) {
            fputc(' ', out);
            column++;
        }
        fputs(word, out);
        column += text_width(word);
    }
    set_style(out, STYLE_PLAIN);
    fputc('\n', out);
    free(safe);
}
