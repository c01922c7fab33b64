#include "cli/terminal.h"

#include <math.h>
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

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text++) {
        width += starts_character(*text);
    }
    return width;
}

static char *after_characters(char *text, size_t count) {
    while (*text && (count > 0 || !starts_character(*text))) {
        count -= starts_character(*text++);
    }
    return text;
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

__attribute__((format(printf, 1, 2))) static phrase make_phrase(const char *format, ...) {
    phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

phrase bytes_with_margin_phrase(double bytes, double margin) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; fmax(fabs(bytes), margin) >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++) {
        bytes /= 1000;
        margin /= 1000;
    }
    int decimals = unit > 0 && fabs(bytes) < 99.95;
    bool margin_shows = margin >= (decimals ? 0.05 : 0.5);
    return margin_shows
               ? make_phrase("%.*f ± %.*f %s", decimals, bytes, decimals, margin, units[unit])
               : make_phrase("%.*f %s", decimals, bytes, units[unit]);
}

phrase bytes_phrase(double bytes) {
    return bytes_with_margin_phrase(bytes, 0);
}

phrase duration_phrase(double seconds) {
    double minutes = floor(seconds / 60);
    double hours = floor(minutes / 60);
    if (seconds < 0.1) {
        return make_phrase("%.0f ms", ceil(seconds * 1000));
    }
    if (minutes < 2) {
        return make_phrase("%.1f s", seconds);
    }
    if (hours < 1) {
        return make_phrase("%.0f min %.0f s", minutes, floor(fmod(seconds, 60)));
    }
    return hours < 48 ? make_phrase("%.0f h %.0f min", hours, fmod(minutes, 60))
                      : make_phrase("%.0f days %.0f h", floor(hours / 24), fmod(hours, 24));
}

phrase count_phrase(double count) {
    return count < 999.5 ? make_phrase("%.0f", count)
                         : make_phrase("%s,%03.0f", count_phrase(floor(round(count) / 1000)).text,
                                       fmod(round(count), 1000));
}
