/* The file behind a loaded module. Its name may be relative to a folder that the host has left, and
 * the file may have been deleted or replaced, or never have had a name. */
#pragma once

#include "platform/code_object.h"

/* Taken while the module is loaded, and safe to use once it is not. */
typedef struct module_origin {
    address_range first_mapping;
    uint64_t sections_at; /* from its ELF header; 0 if that is not mapped */
    int descriptor;       /* the host's, if it was loaded as /proc/self/fd/N; else -1 */
    bool is_program;
} module_origin;

module_origin module_origin_of(const code_object *object);

/* Absolute, and as it was before any deletion. The vDSO has only a name. */
void module_file_path(const module_origin *origin, const char *loader_name, char path[OS_PATH_MAX]);

/* If the file is out of reach, this gives the symbols that the module exports. */
bool module_file_open(elf_file *file, const module_origin *origin, const char *path, build_id id);
