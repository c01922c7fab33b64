/* Gives roots their names, and puts each into the answer once. */
#pragma once

#include "holders/search.h"
#include "platform/elf_file.h"

typedef struct variable {
    uintptr_t start, size;
    uint32_t name_offset;
} variable;

typedef struct named_module {
    elf_file file;
    uint32_t path, build_id;
    SCRATCH_LIST(variable) variables; /* by their addresses in the file */
} named_module;

/* Set `search`, and zero the rest. */
typedef struct root_namer {
    tenure_search *search;
    SCRATCH_LIST(named_module) modules;
    number_map modules_by_start; /* one more than their places */
    number_map numbers;          /* of the roots in the answer */
} root_namer;

/* Returns the root's number in the answer. */
uint32_t name_root(root_namer *namer, found_root *root);
