#include "cli/run/program_obstacle.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/offline/memory.h"
#include "cli/terminal/terminal.h"
#include "platform/program_file.h"

/* By a definition or a firm reference, or with `or_weakly` by any. */
static bool has_symbol(Elf *elf, const char *name, bool or_weakly) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        Elf_Data *symbols = header.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *each = elf_strptr(elf, header.sh_link, symbol.st_name);
            bool only_asks =
                symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_WEAK;
            if (each && strcmp(each, name) == 0 && (or_weakly || !only_asks)) {
                return true;
            }
        }
    }
    return false;
}

/* UndefinedBehaviorSanitizer leaves malloc alone, and can be recorded. */
static bool has_sanitizer(Elf *elf) {
    static const char *const starts[] = {"__asan_init", "__tsan_init", "__msan_init",
                                         "__lsan_init"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        if (has_symbol(elf, starts[i], false)) {
            return true;
        }
    }
    /* Linked in by GCC's -static-libasan and its kin, they show little more than these. */
    return has_symbol(elf, "__sanitizer_symbolize_code", true) &&
           has_symbol(elf, "malloc_usable_size", false);
}

static bool is_sanitized(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool has_one = has_sanitizer(elf);
    elf_end(elf);
    close(descriptor);
    return has_one;
}

recordable check_program(const char *name, bool with_children) {
    char *path = allocate(program_path_size(name), 1);
    program_file found = {0};
    if (program_find(name, path)) {
        program_examine(path, &found);
    }
    const char *loaded = found.interpreter[0] ? found.interpreter : path;
    if (found.can_run && !found.obstacle && is_sanitized(loaded)) {
        found.obstacle = ESCAPE_SANITIZER;
    }
    recordable leaves = !found.obstacle                                    ? RECORDABLE_ALL
                        : found.obstacle == ESCAPE_STATIC && with_children ? RECORDABLE_CHILDREN
                                                                           : RECORDABLE_NOTHING;
    if (found.obstacle) {
        complain("not recording %s: %s %s%s", name, strcmp(loaded, name) == 0 ? "it" : loaded,
                 escape_wordings[found.obstacle].clause,
                 leaves == RECORDABLE_CHILDREN ? "; only its children can be recorded" : "");
    }
    free(path);
    return leaves;
}
