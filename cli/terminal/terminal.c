#include "cli/terminal/terminal.h"

#include <stdarg.h>
#include <unistd.h>

#include "base/offline/memory.h"
#include "base/offline/text.h"

void complain(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *line = printable(message);
    show_progress(NULL);
    fprintf(stderr, "tenure: %s\n", line);
    free(line);
}

/* How many bytes the control character at `at` has, or 0. Those that turn text round count too. */
static int control_size(const unsigned char *at) {
    if (at[0] < 0x20 || at[0] == 0x7f) {
        return 1;
    }
    if (at[0] == 0xc2 && at[1] < 0xa0) {
        return 2;
    }
    bool turns_text = at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
                                        (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
    return turns_text ? 3 : 0;
}

char *printable(const char *text) {
    char *valid = valid_utf8(text);
    char *result = allocate(strlen(valid) + 1, sizeof "\\xff");
    char *out = result;
    int to_escape = 0;
    for (const unsigned char *at = (const unsigned char *)valid; *at; at++) {
        to_escape = to_escape > 1 ? to_escape - 1 : control_size(at);
        if (to_escape) {
            out += snprintf(out, sizeof "\\xff", "\\x%02x", *at);
        } else {
            *out++ = (char)*at;
        }
    }
    free(valid);
    return result;
}

void put_text(FILE *out, const char *text) {
    char *safe = printable(text);
    fputs(safe, out);
    free(safe);
}

void put_shell_word(FILE *out, const char *word) {
    const char *quote = strpbrk(word, " \t'\"\\$&()*;<>?[]`|#{}!~") ? "'" : "";
    char *safe = printable(word);
    fputs(quote, out);
    for (const char *at = safe; *at; at++) {
        fprintf(out, "%s%c", *at == '\'' ? "'\\'" : "", *at);
    }
    fputs(quote, out);
    free(safe);
}

void put_right_aligned(FILE *out, const char *text, size_t width) {
    size_t used = text_width(text);
    fprintf(out, "%*s%s", (int)(used < width ? width - used : 0), "", text);
}

void put_rest(size_t indent, size_t count, size_t shown) {
    if (count > shown) {
        printf("%*sand %s more; --all lists them\n", (int)indent, "",
               count_phrase((double)(count - shown)).text);
    }
}

void shorten(char *text, size_t width) {
    static const char ellipsis[] = "...";
    size_t full = text_width(text);
    if (full > width && width > 2 * sizeof ellipsis) {
        size_t kept = width - strlen(ellipsis);
        char *tail = after_characters(text, full - kept / 2);
        char *cut = mempcpy(after_characters(text, kept - kept / 2), ellipsis, strlen(ellipsis));
        memmove(cut, tail, strlen(tail) + 1);
    }
}

static bool is_capable_terminal(FILE *out) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(out)) && terminal && strcmp(terminal, "dumb") != 0;
}

void set_style(FILE *out, text_style style) {
    static const char *const codes[] = {
        [STYLE_PLAIN] = "0", [STYLE_BOLD] = "1", [STYLE_DIM] = "2", [STYLE_ALARM] = "1;31"};
    const char *no_colour = getenv("NO_COLOR");
    if (is_capable_terminal(out) && !(no_colour && *no_colour)) {
        fprintf(out, "\033[%sm", codes[style]);
    }
}

bool clear_screen(FILE *out) {
    return is_capable_terminal(out) && fputs("\033[H\033[2J", out) >= 0;
}

void show_progress(const char *activity) {
    static bool is_shown;
    if (is_shown) {
        fputs("\r\033[K", stderr);
    }
    is_shown = activity && is_capable_terminal(stderr);
    if (is_shown) {
        fprintf(stderr, "%s...", activity);
    }
}
