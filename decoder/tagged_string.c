#include "decoder/tagged_string.h"

#include "base/offline/memory.h"
#include "base/offline/text.h"

void skip_string(cursor *in) {
    switch (cursor_byte(in)) {
    case JFR_STRING_NULL:
    case JFR_STRING_EMPTY:
        break;
    case JFR_STRING_CONSTANT:
        cursor_varint(in);
        break;
    case JFR_STRING_UTF8:
    case JFR_STRING_LATIN1:
        cursor_bytes(in, cursor_count(in));
        break;
    case JFR_STRING_UTF16:
        for (size_t units = cursor_count(in); units > 0; units--) {
            cursor_varint(in);
        }
        break;
    default:
        cursor_fail(in);
    }
}

static char *read_utf16(cursor *in) {
    size_t count = cursor_count(in);
    uint16_t *units = allocate(count, sizeof *units);
    const uint8_t *bytes = in->next;
    for (size_t i = 0; i < count; i++) {
        units[i] = (uint16_t)cursor_varint(in);
    }
    /* Units that take a byte each are ASCII, which is far quicker to decode. */
    char *text = bytes + count == in->next ? decode_text("UTF-8", bytes, count)
                                           : decode_text("UTF-16LE", units, count * sizeof *units);
    free(units);
    return text;
}

char *read_string(cursor *in) {
    cursor content = *in;
    skip_string(in);
    uint8_t tag = in->failed ? JFR_STRING_NULL : cursor_byte(&content);
    if (tag == JFR_STRING_UTF8 || tag == JFR_STRING_LATIN1) {
        size_t size = cursor_count(&content);
        return decode_text(tag == JFR_STRING_UTF8 ? "UTF-8" : "ISO-8859-1", content.next, size);
    }
    if (tag == JFR_STRING_UTF16) {
        return read_utf16(&content);
    }
    return tag == JFR_STRING_EMPTY ? copy_string("") : NULL;
}
