/* Build ids and symbols, read without malloc. Files are read, not mapped: a file that
 * shrinks meanwhile must not raise SIGBUS in the host. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUILD_ID_MAX = 32 };

typedef struct build_id {
    const uint8_t *bytes; /* NULL if there is none */
    size_t size;
} build_id;

/* Finds the build id in the bytes of a PT_NOTE segment. */
build_id elf_find_build_id(const uint8_t *notes, const Elf64_Phdr *segment);

typedef struct build_id_text {
    char text[2 * BUILD_ID_MAX + 1];
} build_id_text;

build_id_text build_id_as_text(build_id id);

typedef struct elf_file {
    int descriptor;
    Elf64_Shdr symbols; /* .symtab, else .dynsym */
    Elf64_Shdr names;
} elf_file;

/* False unless `path` is an ELF file with symbols and with exactly this build id. */
bool elf_open_module(elf_file *file, const char *path, bool is_program, build_id expected);
void elf_close(const elf_file *file);

/* Visits each defined symbol that has a size and that type, such as STT_FUNC. */
void elf_list_symbols(const elf_file *file, unsigned type,
                      void (*visit)(void *context, const Elf64_Sym *symbol), void *context);

/* A name that does not fit is cut. */
void elf_read_name(const elf_file *file, uint32_t name_offset, char *name, size_t capacity);
