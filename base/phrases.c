#include "base/phrases.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/chance.h"

phrase make_phrase(const char *format, ...) {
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
    for (; max(fabs(bytes), margin) >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++) {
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
    uint64_t whole = rounded(max(0, seconds - 0.5));
    uint64_t minutes = whole / 60;
    uint64_t hours = minutes / 60;
    if (seconds < 0.1) {
        return make_phrase("%lu ms", rounded(max(0, seconds * 1000 + 0.499999)));
    }
    if (minutes < 2) {
        return make_phrase("%.1f s", seconds);
    }
    if (hours < 1) {
        return make_phrase("%lu min %lu s", minutes, whole % 60);
    }
    return hours < 48 ? make_phrase("%lu h %lu min", hours, minutes % 60)
                      : make_phrase("%lu days %lu h", hours / 24, hours % 24);
}

phrase fine_duration_phrase(double seconds) {
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    if (seconds >= 120) {
        return duration_phrase(seconds);
    }
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < sizeof units / sizeof *units; unit++) {
        seconds *= 1000;
    }
    int decimals = seconds == 0 ? 0 : (seconds < 99.95) + (seconds < 9.995);
    return make_phrase("%.*f %s", decimals, seconds, units[unit]);
}

phrase count_phrase(double count) {
    uint64_t whole = rounded(max(0, count));
    uint64_t thousands = whole / 1000;
    return thousands ? make_phrase("%s,%03lu", count_phrase((double)thousands).text, whole % 1000)
                     : make_phrase("%lu", whole);
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text++) {
        width += starts_character(*text);
    }
    return width;
}

char *after_characters(const char *text, size_t count) {
    while (*text && (count > 0 || !starts_character(*text))) {
        count -= starts_character(*text++);
    }
    return (char *)text;
}

void copy_text(char *target, size_t capacity, const char *text) {
    text = text ? text : "";
    size_t length = strnlen(text, capacity - 1);
    while (length > 0 && !starts_character(text[length])) {
        length--;
    }
    *(char *)mempcpy(target, text, length) = '\0';
}
