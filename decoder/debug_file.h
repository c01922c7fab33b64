/* What can be found of a module: its own file, its debug files, and why those are not enough. */
#pragma once

#include <tenure_reader.h>

#include "decoder/debug_sources.h"
#include "decoder/elf_input.h"

typedef struct sized_symbol {
    uint64_t start, size;
    const char *name;
} sized_symbol;

typedef LIST(elf_input) elf_inputs;

typedef struct debug_file {
    elf_inputs inputs;          /* all have the module's build id; only the last can have DWARF */
    elf_inputs supplements;     /* of the file in which dwz keeps what several modules share */
    Dwarf *dwarf;               /* NULL if there is no debug information to be had */
    char *lack;                 /* then why, in words that follow the module's path */
    LIST(sized_symbol) symbols; /* by address */
} debug_file;

void debug_file_open(debug_file *file, const tenure_module *module, debug_sources *sources);
void debug_file_close(debug_file *file);

/* NULL unless a symbol's size covers the address. Others with the same start come before it. */
const sized_symbol *debug_file_symbol_at(const debug_file *file, uint64_t address);
