/* A lock-free list of modules, for threads that may not lock the registry. Each is copied while it
 * is on that thread's stack, since it may be gone by the time the registry hears of it. All zero is
 * empty. */
#pragma once

#include "stacks/module_registry.h"

enum { MAX_MODULE_NOTES = 512, LONGEST_NOTED_NAME = 512 };

typedef struct module_note {
    uintptr_t bias;
    module_identity identity;
    char loader_name[LONGEST_NOTED_NAME];
} module_note;

typedef struct module_notes {
    _Atomic uint16_t numbers[2 * MAX_MODULE_NOTES]; /* by the tag; 0 for a free place */
    _Atomic size_t count;
    module_note notes[MAX_MODULE_NOTES];
} module_notes;

/* Returns the note's number, or 0 if there is no room. */
uint32_t module_notes_add(module_notes *notes, const code_object *object);

/* NULL for the number 0. */
static inline const module_note *module_notes_at(const module_notes *notes, uint32_t number) {
    return number ? &notes->notes[number - 1] : NULL;
}
