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
    address_range last_variable;
} root_namer;

/* Returns the root's number in the answer. */
uint32_t name_root(root_namer *namer, found_root *root);

/* The same for another global that points at the root's object and is as credible; else 0. */
uint32_t name_alias(root_namer *namer, const found_root *root);

/* For a word that no symbol covers, an empty range at its module's start. */
address_range variable_at(root_namer *namer, uintptr_t word);
