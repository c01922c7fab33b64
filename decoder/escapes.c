#include "decoder/escapes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/offline/text.h"
#include "decoder/mapped_file.h"
#include "format/escapes.h"

static const char *keep_field(tenure_reader *reader, char *field, size_t size) {
    field[size - 1] = '\0';
    return own(&reader->owned, valid_utf8(field));
}

/* Of a program that escaped in several runs, the latest note stays. */
static void add_escape(tenure_reader *reader, tenure_escape found) {
    for (size_t i = 0; i < reader->escapes.count; i++) {
        tenure_escape *known = &reader->escapes.items[i];
        if (strcmp(known->program, found.program) == 0) {
            *known = found.unix_ns > known->unix_ns ? found : *known;
            return;
        }
    }
    APPEND(reader->escapes) = found;
}

const char *read_escapes(tenure_reader *reader, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return own(&reader->owned, unreadable_fault(errno));
    }
    escape_note note;
    for (int slot = 0; slot < ESCAPE_SLOTS && read(file, &note, sizeof note) == sizeof note;
         slot++) {
        if (note.cause[0] && reader_wants_run(reader, note.run_id)) {
            add_escape(reader,
                       (tenure_escape){keep_field(reader, note.program, sizeof note.program),
                                       keep_field(reader, note.cause, sizeof note.cause),
                                       (int)note.pid, note.unix_ns});
        }
    }
    close(file);
    return NULL;
}

const tenure_escape *tenure_reader_escape(const tenure_reader *reader, size_t index) {
    return ITEM_OR_NULL(reader->escapes, index);
}
