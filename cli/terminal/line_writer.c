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
