#include "cli/print/buffer.h"

enum { WRITE_SIZE = 64 << 10, LONGEST_KEPT_TEXT = 256 << 10, MAX_KEPT_BYTES = 32 << 20 };
enum { ENTRY_OVERHEAD = 80 }; /* what the dictionary takes for each text, roughly */

typedef struct text_key {
    const void *constant;
    intptr_t depth; /* which sets the indent, and how far it is followed */
} text_key;

typedef struct kept_text {
    size_t size;
    char text[];
} kept_text;

static void write_out(print_buffer *out) {
    if (out->size > 0) {
        fwrite(out->text, 1, out->size, out->file);
    }
    out->size = 0;
}

static void forget_texts(print_buffer *out) {
    dictionary_free(&out->kept);
    out->kept_size = 0;
}

void print_buffer_finish(print_buffer *out) {
    write_out(out);
    forget_texts(out);
    free(out->text);
}

void end_event(print_buffer *out) {
    if (out->size >= WRITE_SIZE) {
        write_out(out);
    }
    out->event_start = out->size;
}

void make_room(print_buffer *out, size_t size) {
    out->room = 2 * (out->size + size) + WRITE_SIZE;
    out->text = realloc(out->text, out->room);
    if (!out->text) {
        out_of_memory();
    }
}

bool add_if_harmless(print_buffer *out, const char *text) {
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\') {
        end++;
    }
    if (!*end) {
        add_bytes(out, text, (size_t)(end - text));
    }
    return !*end;
}

static inline void add_in_base(print_buffer *out, uint64_t number, unsigned base, int min_digits) {
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;
    for (; number > 0 || min_digits > 0; number /= base, min_digits--) {
        *--first = "0123456789abcdef"[number % base];
    }
    add_bytes(out, first, (size_t)(digits + sizeof digits - first));
}

void add_digits(print_buffer *out, uint64_t number, int min_digits) {
    add_in_base(out, number, 10, min_digits);
}

void add_hexadecimal(print_buffer *out, uint64_t number) {
    add_plain(out, "0x");
    add_in_base(out, number, 16, 1);
}

void add_integer(print_buffer *out, int64_t number) {
    add_bytes(out, "-", number < 0);
    add_digits(out, number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
}

static void keep_text(print_buffer *out, text_key key, size_t start) {
    if (out->kept_size > MAX_KEPT_BYTES) {
        forget_texts(out);
    }
    size_t size = out->size - start;
    kept_text *kept = dictionary_add(&out->kept, &key, sizeof key, sizeof *kept + size);
    kept->size = size;
    memcpy(kept->text, out->text + start, size);
    out->kept_size += ENTRY_OVERHEAD + size;
}

void add_remembered(print_buffer *out, tenure_value *value, int depth, value_printer *print) {
    /* A sample's own object is never met again. */
    bool is_unique = depth == 1 && strcmp(value->type, "jdk.types.OldObject") == 0;
    text_key key = {is_unique ? NULL : tenure_value_constant(value), depth};
    const kept_text *kept = key.constant ? DICTIONARY_FIND(&out->kept, key) : NULL;
    if (kept) {
        add_bytes(out, kept->text, kept->size);
        return;
    }
    size_t start = out->size;
    print(out, value, depth);
    /* What the length of this event has cut short may be whole in the next. */
    if (key.constant && out->size - start <= LONGEST_KEPT_TEXT && !is_too_far(out, 0)) {
        keep_text(out, key, start);
    }
}
