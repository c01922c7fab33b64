#include "cli/run/program_obstacle.h"

#include <fcntl.h>
#include <gelf.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/run/program_path.h"
#include "cli/terminal/terminal.h"
#include "platform/arch.h"

#define IGNORES_PRELOAD ", so the loader ignores preloaded libraries"

typedef struct obstacle {
    recordable leaves;
    const char *cause; /* follows the file's name; NULL if there is no obstacle */
} obstacle;

/* Privileges */

static bool has_capabilities(const char *path) {
    struct vfs_ns_cap_data granted = {0};
    return getxattr(path, "security.capability", &granted, sizeof granted) > 0 &&
           (granted.data[0].permitted || granted.data[1].permitted);
}

/* A mode that gives this user nothing new is no obstacle. */
static const char *gained_privilege(const char *path) {
    struct stat file;
    struct statvfs mount;
    if (stat(path, &file) != 0 || statvfs(path, &mount) != 0 || mount.f_flag & ST_NOSUID) {
        return NULL;
    }
    mode_t mode = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ? 0 : file.st_mode;
    if (mode & S_ISUID && file.st_uid != getuid()) {
        return "is set-uid to another user" IGNORES_PRELOAD;
    }
    if (mode & S_ISGID && mode & S_IXGRP && file.st_gid != getgid()) {
        return "is set-gid to another group" IGNORES_PRELOAD;
    }
    return getuid() != 0 && has_capabilities(path) ? "has file capabilities" IGNORES_PRELOAD : NULL;
}

/* Linking */

static bool find_segment(Elf *elf, unsigned type, GElf_Phdr *segment) {
    for (int i = 0; gelf_getphdr(elf, i, segment); i++) {
        if (segment->p_type == type) {
            return true;
        }
    }
    return false;
}

static Elf_Data *segment_data(Elf *elf, unsigned type, Elf_Type content) {
    GElf_Phdr segment;
    return find_segment(elf, type, &segment)
               ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, content)
               : NULL;
}

static bool has_soname(Elf *elf) {
    Elf_Data *entries = segment_data(elf, PT_DYNAMIC, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        if (entry.d_tag == DT_SONAME) {
            return true;
        }
    }
    return false;
}

/* The loader names no loader either, and can be run as a program; but it is a library. */
static bool is_static(Elf *elf) {
    GElf_Phdr segment;
    return find_segment(elf, PT_LOAD, &segment) && !find_segment(elf, PT_INTERP, &segment) &&
           !has_soname(elf);
}

static bool uses_musl(Elf *elf) {
    Elf_Data *loader = segment_data(elf, PT_INTERP, ELF_T_BYTE);
    return loader && memmem(loader->d_buf, loader->d_size, "ld-musl", strlen("ld-musl"));
}

/* Sanitizers */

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

/* The whole */

static obstacle obstacle_in_elf(Elf *elf) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) {
        return (obstacle){0};
    }
    if (header.e_machine != ARCH_ELF_MACHINE || gelf_getclass(elf) != ELFCLASS64) {
        return (obstacle){RECORDABLE_NOTHING, "is not built for " ARCH_NAME};
    }
    if (is_static(elf)) {
        return (obstacle){RECORDABLE_CHILDREN, "is statically linked, so nothing can be preloaded"};
    }
    if (uses_musl(elf)) {
        return (obstacle){RECORDABLE_NOTHING, "is built for musl, and tenure needs glibc"};
    }
    if (has_sanitizer(elf)) {
        return (obstacle){RECORDABLE_NOTHING,
                          "is built with a sanitizer, which has its own malloc"};
    }
    return (obstacle){0};
}

static obstacle obstacle_in(const char *path) {
    const char *privilege = gained_privilege(path);
    if (privilege) {
        return (obstacle){RECORDABLE_NOTHING, privilege};
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return (obstacle){0};
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    obstacle found = obstacle_in_elf(elf);
    elf_end(elf);
    close(descriptor);
    return found;
}

recordable check_program(const char *name) {
    char *path = program_path(name);
    obstacle found = path ? obstacle_in(path) : (obstacle){0};
    if (found.cause) {
        complain("not recording %s: %s %s%s", name, strcmp(path, name) == 0 ? "it" : path,
                 found.cause,
                 found.leaves == RECORDABLE_CHILDREN ? "; only its children can be recorded" : "");
    }
    free(path);
    return found.leaves;
}
