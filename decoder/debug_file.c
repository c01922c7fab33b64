#include "decoder/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/address_range.h"
#include "platform/elf_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

void debug_file_close(debug_file *file) {
    if (file->elf) {
        dwarf_end(file->dwarf);
        elf_end(file->elf);
        close(file->descriptor);
        free(file->symbols.items);
    }
    *file = (debug_file){0};
}

static bool has_build_id(Elf *elf, const char *expected) {
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return size > 0 && size <= BUILD_ID_MAX &&
           strcmp(build_id_as_text((build_id){bytes, (size_t)size}).text, expected) == 0;
}

static Elf_Scn *symbol_section(Elf *elf, GElf_Shdr *header, Elf64_Word type) {
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) &&
           !(gelf_getshdr(section, header) && header->sh_type == type)) {
    }
    return section;
}

static int worth(const debug_file *file) {
    GElf_Shdr header;
    return !file->elf                                       ? 0
           : file->dwarf                                    ? 3
           : symbol_section(file->elf, &header, SHT_SYMTAB) ? 2
                                                            : 1;
}

/* Frees `path`. The path comes from a recording, so it may name a device or a pipe. */
static void consider(debug_file *best, const tenure_module *module, char *path) {
    struct stat status;
    bool is_wanted = !best->dwarf && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int descriptor = is_wanted ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    free(path);
    if (descriptor < 0) {
        return;
    }
    debug_file candidate = {.descriptor = descriptor,
                            .elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL)};
    if (!candidate.elf) {
        close(descriptor);
        return;
    }
    if (has_build_id(candidate.elf, module->build_id)) {
        candidate.dwarf = dwarf_begin_elf(candidate.elf, DWARF_C_READ, NULL);
        if (worth(&candidate) > worth(best)) {
            debug_file worse = *best;
            *best = candidate;
            candidate = worse;
        }
    }
    debug_file_close(&candidate);
}

static void search_folder(debug_file *best, const tenure_module *module, const char *folder,
                          const char *link) {
    const char *id = module->build_id;
    consider(best, module, format_string("%s/.build-id/%.2s/%s.debug", folder, id, id + 2));
    consider(best, module, format_string("%s/%s", folder, link));
    consider(best, module, format_string("%s/%s.debug", folder, module->name));
    consider(best, module, format_string("%s/%s", folder, module->name));
    consider(best, module, format_string("%s/%s.debug", folder, module->path));
    consider(best, module, format_string("%s/%s", folder, module->path));
}

static int compare_symbols(const void *a, const void *b) {
    const sized_symbol *left = a;
    const sized_symbol *right = b;
    /* Of several names for one function, the last is used: the one with the fewest underscores. */
    return left->start != right->start ? ORDER(left->start, right->start)
                                       : ORDER(strspn(right->name, "_"), strspn(left->name, "_"));
}

static void read_symbols(debug_file *file) {
    GElf_Shdr header;
    Elf_Scn *section = symbol_section(file->elf, &header, SHT_SYMTAB);
    section = section ? section : symbol_section(file->elf, &header, SHT_DYNSYM);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        int type = GELF_ST_TYPE(symbol.st_info);
        if (name && (type == STT_FUNC || type == STT_OBJECT) && symbol.st_shndx != SHN_UNDEF &&
            symbol.st_size > 0) {
            APPEND(file->symbols) = (sized_symbol){symbol.st_value, symbol.st_size, name};
        }
    }
    SORT(file->symbols, compare_symbols);
}

void debug_file_open(debug_file *file, const tenure_module *module, const char *const *folders) {
    *file = (debug_file){0};
    if (strlen(module->build_id) < 4) {
        return;
    }
    elf_version(EV_CURRENT);
    consider(file, module, copy_string(module->path));

    GElf_Word checksum = 0;
    const char *named = file->elf ? dwelf_elf_gnu_debuglink(file->elf, &checksum) : NULL;
    char *link = copy_string(named ? named : "");
    int folder_length = (int)(basename(module->path) - module->path);
    char *beside = format_string("%.*s.", folder_length, module->path);
    char *hidden = format_string("%sdebug", beside);
    for (; *folders; folders++) {
        search_folder(file, module, *folders, link);
    }
    search_folder(file, module, SYSTEM_DEBUG_FOLDER, link);
    search_folder(file, module, beside, link);
    search_folder(file, module, hidden, link);
    free(hidden);
    free(beside);
    free(link);
    if (file->elf) {
        read_symbols(file);
    }
}

const char *debug_file_symbol_at(const debug_file *file, uint64_t address) {
    size_t after =
        count_up_to(file->symbols.items, file->symbols.count, sizeof(sized_symbol), address);
    const sized_symbol *symbol = ITEM_OR_NULL(file->symbols, after - 1);
    return symbol && address - symbol->start < symbol->size ? symbol->name : NULL;
}
