#include "adapters/python/objects.h"

#include <stdio.h>
#include <string.h>

#include "platform/arch.h"

bool keeps_free_list(const py_type *type) {
    char name[64];
    snprintf(name, sizeof name, " %s ", type->name);
    return !(type->flags & TYPE_IS_ON_HEAP) && strstr(python.layout->recycled_types, name);
}

static bool can_read(const void *start, size_t size, readability_test *is_readable) {
    uintptr_t first = (uintptr_t)start;
    uintptr_t last = first + size - sizeof(uintptr_t);
    return first >= ARCH_MIN_PAGE_SIZE && first % sizeof(uintptr_t) == 0 && is_readable(first) &&
           (first / ARCH_MIN_PAGE_SIZE == last / ARCH_MIN_PAGE_SIZE || is_readable(last));
}

static bool is_ready_type(const py_type *type, readability_test *is_readable) {
    if (!can_read(type, sizeof *type, is_readable) || !(type->flags & TYPE_IS_READY)) {
        return false;
    }
    const py_type *meta = READ_ONCE(type->head.type);
    return meta == python.type_type ||
           (can_read(meta, sizeof *meta, is_readable) && meta->flags & TYPE_IS_TYPE &&
            meta->head.type == python.type_type);
}

/* An array of pointers can have a type in its second place, but its first is then no count. That
 * is also where 3.14 links the objects on a free list. */
static const py_type *type_in_header(const py_object *object, readability_test *is_readable) {
    const py_type *type = READ_ONCE(object->type);
    return is_ready_type(type, is_readable) &&
                   ((uint16_t)(object->references >> 32) == 0 || keeps_free_list(type))
               ? type
               : NULL;
}

bool has_object_header(const void *address, readability_test *is_readable) {
    return can_read(address, sizeof(py_object), is_readable) &&
           type_in_header(address, is_readable);
}

/* A module's state can have a type after a pointer, which in a low heap passes for a count. */
static bool is_likeness(typed_object found, size_t room, readability_test *is_readable) {
    const py_type *type = found.type;
    return (type->flags & TYPE_IS_COLLECTED && type->basic_size > room && type->item_size == 0) ||
           (has_object_header((const void *)READ_ONCE(found.object->references), is_readable) &&
            !keeps_free_list(type));
}

typed_object object_in_block(const void *block, size_t size, readability_test *is_readable) {
    const size_t header_end = LONGEST_PRE_HEADER + sizeof(py_object);
    size_t room = size < header_end ? size : header_end;
    room = room >= sizeof(py_object) && can_read(block, room, is_readable) ? room : 0;
    for (size_t offset = 0; offset + sizeof(py_object) <= room; offset += sizeof(py_object)) {
        const py_object *object = &FIELD(py_object, block, offset);
        typed_object found = {object, type_in_header(object, is_readable)};
        if (found.type && pre_header_size(found.type) == offset &&
            !is_likeness(found, size - offset, is_readable)) {
            return found;
        }
    }
    return (typed_object){0};
}

/* Python keeps a byte of a file's name that was not UTF-8 as one of these surrogates. */
enum { FIRST_ESCAPE = 0xdc80, LAST_ESCAPE = 0xdcff, LONGEST_CHARACTER = 4 };

static char *put_character(char *text, uint32_t character) {
    if (character < 0x80 || (character >= FIRST_ESCAPE && character <= LAST_ESCAPE)) {
        *text = (char)character;
        return text + 1;
    }
    int trailing = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *text++ = (char)(0xff80U >> trailing | character >> 6 * trailing);
    while (trailing-- > 0) {
        *text++ = (char)(0x80 | (character >> 6 * trailing & 0x3f));
    }
    return text;
}

char *text_of(const py_object *string, char *text, size_t capacity) {
    const py_str *source = (const py_str *)string;
    char *end = text;
    if (string && string->type->flags & TYPE_IS_STR && source->is_compact) {
        const python_layout *layout = python.layout;
        const void *data = (const char *)string +
                           (source->is_ascii ? layout->ascii_size : layout->compact_str_size);
        for (size_t i = 0; i < source->length && end + LONGEST_CHARACTER < text + capacity; i++) {
            end = put_character(end, source->width == 1   ? ((const uint8_t *)data)[i]
                                     : source->width == 2 ? ((const uint16_t *)data)[i]
                                                          : ((const uint32_t *)data)[i]);
        }
    }
    *end = '\0';
    return text;
}

const py_object *tuple_item(const py_object *tuple, size_t index) {
    return index < FIELD(size_t, tuple, sizeof *tuple)
               ? FIELD(const py_object *, tuple, python.layout->tuple_items + index * sizeof tuple)
               : NULL;
}
