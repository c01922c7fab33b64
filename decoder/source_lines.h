/* From an address to its file and line, and to the calls that were inlined there, by DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "base/offline/memory.h"

typedef struct code_range {
    Dwarf_Addr start, end;
    Dwarf_Die die;
    struct code_ranges *functions; /* of a unit; NULL until an address falls in it */
    const char *missing_part;      /* of a unit: the name of its .dwo file, if that is not found */
} code_range;

typedef struct code_ranges {
    code_range *items; /* by address */
    size_t count;
} code_ranges;

/* All zero until the first look-up. */
typedef struct source_index {
    bool is_built;
    code_ranges units;
} source_index;

typedef struct source_position {
    const char *function; /* mangled where that is known; NULL if unknown */
    const char *path;
    unsigned line;
} source_position;

typedef LIST(source_position) source_positions;

/* Outermost function first; empty if the address is not described. Free the items. The strings last
 * as long as `dwarf`. `is_shared` says that several functions have the code at this address. */
source_positions source_index_find(source_index *index, Dwarf *dwarf, Dwarf_Addr address,
                                   bool is_shared);

/* After a look-up that found nothing: the .dwo file that was needed, or NULL. */
const char *source_index_missing_part(const source_index *index, Dwarf_Addr address);

void source_index_free(source_index *index);
