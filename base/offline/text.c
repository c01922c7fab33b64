#include "base/offline/text.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/offline/memory.h"

/* UTF-16 lies in between, because glibc lets code points past U+10FFFF through to UTF-8. */
static char *convert(const char *from, const char *to, const char *bytes, size_t *size,
                     const char *replacement) {
    size_t room = 3 * *size;
    char *result = allocate(room + 1, 1);
    char *out = result;
    char *in = (char *)bytes;
    size_t unit = strcmp(from, "UTF-16LE") == 0 ? 2 : 1;
    iconv_t converter = iconv_open(to, from);
    while (iconv(converter, &in, size, &out, &room) == (size_t)-1 && *size >= unit) {
        out = stpcpy(out, replacement);
        room -= strlen(replacement);
        in += unit;
        *size -= unit;
    }
    iconv_close(converter);
    *size = (size_t)(out - result);
    return result;
}

static bool is_ascii(const uint8_t *bytes, size_t size) {
    while (size > 0 && bytes[size - 1] < 0x80) {
        size--;
    }
    return size == 0;
}

char *decode_text(const char *encoding, const void *bytes, size_t size) {
    if (strcmp(encoding, "UTF-8") == 0 && is_ascii(bytes, size)) { /* opening iconv is slow */
        return memcpy(allocate(size + 1, 1), bytes, size);
    }
    char *wide = convert(encoding, "UTF-16LE", bytes, &size, "\xfd\xff");
    char *text = convert("UTF-16LE", "UTF-8", wide, &size, "?");
    free(wide);
    return text;
}

char *valid_utf8(const char *text) {
    return decode_text("UTF-8", text, strlen(text));
}

FILE *text_begin(text_builder *builder) {
    builder->out = open_memstream(&builder->text, &builder->size);
    if (!builder->out) {
        out_of_memory();
    }
    return builder->out;
}

char *text_end(text_builder *builder) {
    if (fclose(builder->out) != 0) {
        out_of_memory();
    }
    return builder->text;
}

char *read_line(FILE *file) {
    int byte = getc_unlocked(file);
    if (byte == EOF) {
        return NULL;
    }
    LIST(char) line = {0};
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getc_unlocked(file)) {
        APPEND(line) = (char)byte;
    }
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n') {
        ungetc(byte, file);
    }
    APPEND(line) = '\0';
    return line.items;
}
