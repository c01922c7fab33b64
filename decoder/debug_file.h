/* The best file on this machine for a module: its debug file, else the module itself. */
#pragma once

#include <elfutils/libdw.h>
#include <tenure_reader.h>

#include "base/offline/memory.h"

typedef struct sized_symbol {
    uint64_t start, size;
    const char *name;
} sized_symbol;

typedef struct debug_file {
    int descriptor;
    Elf *elf;                   /* NULL if no file has the module's build id */
    Dwarf *dwarf;               /* NULL if it has no debug information */
    LIST(sized_symbol) symbols; /* by address */
} debug_file;

void debug_file_open(debug_file *file, const tenure_module *module, const char *const *folders);
void debug_file_close(debug_file *file);

/* NULL unless a symbol's size covers the address. */
const char *debug_file_symbol_at(const debug_file *file, uint64_t address);
