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
    uint64_t base;      /* of its offsets: 0, or a loaded module's address */
    Elf64_Shdr symbols; /* .symtab, else .dynsym */
    Elf64_Shdr names;
} elf_file;

/* What tells one build from another. */
typedef struct elf_build {
    build_id id;
    uint64_t sections_at; /* which must do where there is no id; 0 if unknown */
} elf_build;

/* False unless `path` is an ELF file of that build, with symbols. */
bool elf_open(elf_file *file, const char *path, elf_build wanted);

/* The same for the exported symbols of the module at `start`, even if it is unloaded meanwhile. */
bool elf_open_loaded(elf_file *file, uintptr_t start, elf_build wanted);

void elf_close(const elf_file *file);

/* Visits each defined symbol that has a size and that type, such as STT_FUNC. */
void elf_list_symbols(const elf_file *file, unsigned type,
                      void (*visit)(void *context, const Elf64_Sym *symbol), void *context);

/* A name that does not fit is cut. */
void elf_read_name(const elf_file *file, uint32_t name_offset, char *name, size_t capacity);

/* By which a table of DT_GNU_HASH is keyed. */
static inline uint32_t elf_name_hash(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++) {
        hash = hash * 33 + (uint8_t)*name;
    }
    return hash;
}
