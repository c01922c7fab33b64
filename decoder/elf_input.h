/* An ELF file, opened for libdw, with the sections unpacked that libdw would leave packed. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "base/offline/memory.h"
#include "platform/elf_file.h"

typedef struct elf_input {
    char *path;
    Elf *elf;
    Dwarf *dwarf;            /* NULL if it has no debug information that can be read */
    const char *dwarf_error; /* NULL unless it has some that cannot */
    Elf *mini_debug_info;    /* NULL if it has none */
    owned_memory unpacked;
} elf_input;

/* Empty unless `path` is a regular ELF file that has one. */
build_id_text build_id_of_file(const char *path);

enum { OF_ANOTHER_BUILD = -1 };

/* Returns 0, or else an errno or OF_ANOTHER_BUILD, with nothing to close. */
int elf_input_open(elf_input *input, const char *path, const char *wanted_id);
void elf_input_close(elf_input *input);

/* The next section of that type after `previous`, which is NULL at first. */
Elf_Scn *next_section(Elf *elf, Elf_Scn *previous, GElf_Word type, GElf_Shdr *header);
