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
    return os_read_at(file->descriptor, bytes, size, file->base + offset) == (long)size;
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

/* Symbols are sorted by their buckets, so the last is at the end of the last bucket's chain. */
static uint32_t count_by_gnu_hash(const elf_file *file, uint64_t table) {
    struct {
        uint32_t buckets, first_symbol, bloom_words, bloom_shift;
    } header = {0};
    read_exactly(file, &header, sizeof header, table);
    uint32_t last = 0;
    uint64_t buckets = table + sizeof header + header.bloom_words * sizeof(uint64_t);
    for (size_t i = header.buckets;
         !last && i-- > 0 && read_exactly(file, &last, sizeof last, buckets + i * sizeof last);) {
    }
    uint64_t chains = buckets + ((uint64_t)header.buckets - header.first_symbol) * sizeof last;
    for (uint32_t hash = 0;
         last && read_exactly(file, &hash, sizeof hash, chains + last * sizeof hash); last++) {
        if (hash & 1) {
            return last + 1;
        }
    }
    return 0;
}

static bool find_exports(elf_file *file, const Elf64_Ehdr *header) {
    uint64_t linked_at = UINT64_MAX;
    uint64_t dynamic = 0;
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum && read_exactly(file, &segment, sizeof segment,
                                                           header->e_phoff + i * sizeof segment);
         i++) {
        linked_at = segment.p_type == PT_LOAD && !segment.p_offset ? segment.p_vaddr : linked_at;
        dynamic = segment.p_type == PT_DYNAMIC ? segment.p_vaddr : dynamic;
    }
    uint32_t count = 0;
    Elf64_Dyn entry;
    for (uint64_t at = dynamic - linked_at;
         dynamic && read_exactly(file, &entry, sizeof entry, at) && entry.d_tag != DT_NULL;
         at += sizeof entry) {
        /* The loader has relocated the addresses, unless they are read-only. */
        uint64_t offset =
            entry.d_un.d_ptr - (entry.d_un.d_ptr < file->base ? linked_at : file->base);
        if (entry.d_tag == DT_SYMTAB) {
            file->symbols.sh_offset = offset;
        } else if (entry.d_tag == DT_STRTAB) {
            file->names.sh_offset = offset;
        } else if (entry.d_tag == DT_GNU_HASH) {
            count = count_by_gnu_hash(file, offset);
        } else if (entry.d_tag == DT_HASH) {
            read_exactly(file, &count, sizeof count, offset + sizeof count);
        }
    }
    file->symbols.sh_size = count * sizeof(Elf64_Sym);
    return count > 0 && file->symbols.sh_offset && file->names.sh_offset;
}

static bool open_at(elf_file *file, const char *path, uint64_t base, elf_build wanted) {
    *file = (elf_file){.descriptor = os_open(path, O_RDONLY | O_NONBLOCK), .base = base};
    if (file->descriptor < 0) {
        return false;
    }
    Elf64_Ehdr header;
    bool usable = read_exactly(file, &header, sizeof header, 0) &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                  header.e_ident[EI_CLASS] == ELFCLASS64 &&
                  has_build_id(file, &header, wanted.id) &&
                  (wanted.id.size || !wanted.sections_at || header.e_shoff == wanted.sections_at) &&
                  (base ? find_exports : find_symbols)(file, &header);
    if (!usable) {
        elf_close(file);
    }
    return usable;
}

bool elf_open(elf_file *file, const char *path, elf_build wanted) {
    return open_at(file, path, 0, wanted);
}

bool elf_open_loaded(elf_file *file, uintptr_t start, elf_build wanted) {
    return start && open_at(file, "/proc/thread-self/mem", start, wanted);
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
    long length = os_read_at(file->descriptor, name, capacity - 1,
                             file->base + file->names.sh_offset + name_offset);
    name[length > 0 ? length : 0] = '\0';
}
