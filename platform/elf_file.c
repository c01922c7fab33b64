#include "platform/elf_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/rounding.h"
#include "platform/os.h"

build_id elf_find_build_id(const uint8_t *notes, const Elf64_Phdr *segment) {
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_filesz;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note;
        size_t content = round_up(name + note.n_namesz, alignment);
        if (content + note.n_descsz > segment->p_filesz) {
            break;
        }
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 &&
            note.n_descsz >= sizeof(uint32_t) && note.n_descsz <= BUILD_ID_MAX) {
            return (build_id){.bytes = notes + content, .size = note.n_descsz};
        }
        at = round_up(content + note.n_descsz, alignment);
    }
    return (build_id){0};
}

build_id_text build_id_as_text(build_id id) {
    build_id_text hexadecimal = {""};
    for (size_t i = 0; i < id.size; i++) {
        snprintf(hexadecimal.text + 2 * i, 3, "%02x", id.bytes[i]);
    }
    return hexadecimal;
}

static bool read_exactly(const elf_file *file, void *bytes, size_t size, uint64_t offset) {
    return os_read_at(file->descriptor, bytes, size, offset) == (long)size;
}

static bool has_build_id(const elf_file *file, const Elf64_Ehdr *header, build_id expected) {
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        uint8_t notes[1024];
        if (!read_exactly(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment)) {
            return false;
        }
        segment.p_filesz = segment.p_filesz < sizeof notes ? segment.p_filesz : sizeof notes;
        if (segment.p_type == PT_NOTE &&
            read_exactly(file, notes, segment.p_filesz, segment.p_offset)) {
            build_id found = elf_find_build_id(notes, &segment);
            if (found.bytes) {
                return found.size == expected.size &&
                       memcmp(found.bytes, expected.bytes, found.size) == 0;
            }
        }
    }
    return expected.size == 0;
}

static bool read_section(const elf_file *file, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section) {
    return read_exactly(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool find_symbols(elf_file *file, const Elf64_Ehdr *header) {
    Elf64_Shdr section;
    for (size_t i = 0; i < header->e_shnum && read_section(file, header, i, &section); i++) {
        if (section.sh_type == SHT_SYMTAB ||
            (section.sh_type == SHT_DYNSYM && file->symbols.sh_type != SHT_SYMTAB)) {
            file->symbols = section;
        }
    }
    return file->symbols.sh_size > 0 &&
           read_section(file, header, file->symbols.sh_link, &file->names);
}

static bool open_file(elf_file *file, const char *path, build_id expected) {
    *file = (elf_file){.descriptor = os_open(path, O_RDONLY)};
    if (file->descriptor < 0) {
        return false;
    }
    Elf64_Ehdr header;
    bool usable = read_exactly(file, &header, sizeof header, 0) &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                  header.e_ident[EI_CLASS] == ELFCLASS64 && has_build_id(file, &header, expected) &&
                  find_symbols(file, &header);
    if (!usable) {
        elf_close(file);
    }
    return usable;
}

/* The link still leads to the program after an upgrade has replaced its file. */
bool elf_open_module(elf_file *file, const char *path, bool is_program, build_id expected) {
    return (is_program && open_file(file, "/proc/thread-self/exe", expected)) ||
           open_file(file, path, expected);
}

void elf_close(const elf_file *file) {
    os_close(file->descriptor);
}

void elf_list_symbols(const elf_file *file, unsigned type,
                      void (*visit)(void *context, const Elf64_Sym *symbol), void *context) {
    enum { BATCH = 1024 };
    Elf64_Sym batch[BATCH];
    size_t total = file->symbols.sh_size / sizeof *batch;
    for (size_t first = 0; first < total; first += BATCH) {
        size_t count = total - first < BATCH ? total - first : BATCH;
        if (!read_exactly(file, batch, count * sizeof *batch,
                          file->symbols.sh_offset + first * sizeof *batch)) {
            return;
        }
        for (const Elf64_Sym *symbol = batch; symbol < batch + count; symbol++) {
            if (ELF64_ST_TYPE(symbol->st_info) == type && symbol->st_shndx != SHN_UNDEF &&
                symbol->st_size > 0) {
                visit(context, symbol);
            }
        }
    }
}

void elf_read_name(const elf_file *file, uint32_t name_offset, char *name, size_t capacity) {
    long length =
        os_read_at(file->descriptor, name, capacity - 1, file->names.sh_offset + name_offset);
    name[length > 0 ? length : 0] = '\0';
}
