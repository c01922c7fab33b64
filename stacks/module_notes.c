#include "stacks/module_notes.h"

#include <stdatomic.h>

#include "base/phrases.h"

static uint16_t write_note(module_notes *notes, const code_object *object) {
    size_t place = notes->count < MAX_MODULE_NOTES ? notes->count++ : MAX_MODULE_NOTES;
    if (place >= MAX_MODULE_NOTES) {
        return 0;
    }
    module_note *note = &notes->notes[place];
    note->bias = object->bias;
    note->identity = module_identify(object);
    copy_text(note->loader_name, sizeof note->loader_name, object->loader_name);
    return (uint16_t)(place + 1);
}

/* A note is whole before its number is published. The loser of a race wastes one. */
uint32_t module_notes_add(module_notes *notes, const code_object *object) {
    uint16_t written = 0;
    for (uint64_t at = object->tag;; at++) {
        _Atomic uint16_t *place = &notes->numbers[at % (sizeof notes->numbers / sizeof *place)];
        uint16_t number = *place;
        if (!number) {
            written = written ? written : write_note(notes, object);
            if (!written || atomic_compare_exchange_strong(place, &number, written)) {
                return written;
            }
        }
        if (module_notes_at(notes, number)->identity.tag == object->tag) {
            return number;
        }
    }
}
