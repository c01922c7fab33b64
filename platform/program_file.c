#include "platform/program_file.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <paths.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "platform/libc.h"
#include "platform/os.h"
#include "platform/system_calls.h"

enum { MAX_NESTED_SCRIPTS = 5 }; /* the kernel's limit */

static bool stat_target(const char *path, struct stat *status) {
    return SYSTEM_CALL(newfstatat, AT_FDCWD, (long)path, (long)status, 0) == 0;
}

static file_identity identify(const char *path) {
    struct stat status = {0};
    stat_target(path, &status);
    return (file_identity){status.st_dev, status.st_ino};
}

file_identity program_own_loader(void) {
    const struct link_map *loader = libc_module_at((const void *)getauxval(AT_BASE)).link_map;
    return identify(loader ? loader->l_name : "/proc/self/exe"); /* it was run as the program */
}

/* Finding it */

static bool is_executable(const char *path, struct stat *status) {
    *status = (struct stat){0};
    return stat_target(path, status) && S_ISREG(status->st_mode) && os_access(path, X_OK) == 0;
}

static const char *search_path(void) {
    const char *folders = secure_getenv("PATH");
    return folders ? folders : "/bin:/usr/bin";
}

size_t program_path_size(const char *name) {
    return strnlen(search_path(), OS_PATH_MAX) + strnlen(name, OS_PATH_MAX) + sizeof "./";
}

bool program_find(const char *name, char *path) {
    struct stat status;
    if (strnlen(name, OS_PATH_MAX) == OS_PATH_MAX) {
        return false;
    }
    if (strchr(name, '/')) {
        stpcpy(path, name);
        return true;
    }
    for (const char *folder = search_path(), *end = ":"; *end; folder = end + 1) {
        end = strchrnul(folder, ':');
        if (end - folder < OS_PATH_MAX) {
            char *slash =
                end > folder ? mempcpy(path, folder, (size_t)(end - folder)) : stpcpy(path, ".");
            stpcpy(stpcpy(slash, "/"), name);
            if (is_executable(path, &status)) {
                return true;
            }
        }
    }
    return false;
}

/* Privileges */

typedef struct own_rights {
    long group, effective_group; /* -1 if unknown */
    bool gains_nothing;
    bool may_ask; /* for EXEC_CALLS: no filter is in force, or only a container's */
} own_rights;

static long number_after(const char *text, const char *label, char **rest) {
    const char *found = strstr(text, label);
    return found ? strtol(found + strlen(label), rest, 10) : -1;
}

__attribute__((noinline)) static own_rights read_own_rights(void) {
    char status[1536];
    char *rest = NULL;
    os_read_text("/proc/thread-self/status", status, sizeof status);
    own_rights rights = {.group = number_after(status, "\nGid:", &rest)};
    rights.effective_group = rest ? strtol(rest, NULL, 10) : -1;
    rights.gains_nothing = number_after(status, "\nNoNewPrivs:", NULL) == 1;
    long filter_mode = number_after(status, "\nSeccomp:", NULL);
    rights.may_ask = filter_mode == 0 || (filter_mode > 0 && !rights.gains_nothing);
    return rights;
}

static bool has_capabilities(const char *path) {
    struct vfs_ns_cap_data granted = {0};
    return SYSTEM_CALL(getxattr, (long)path, (long)"security.capability", (long)&granted,
                       sizeof granted) > 0 &&
           (granted.data[0].permitted || granted.data[1].permitted);
}

static bool is_on_nosuid_mount(const char *path) {
    struct statfs mount = {0};
    SYSTEM_CALL(statfs, (long)path, (long)&mount);
    return mount.f_flags & ST_NOSUID;
}

/* A mode that gives this user nothing new is no obstacle. */
static escape_cause gained_privilege(const char *path, const struct stat *file) {
    own_rights rights = read_own_rights();
    long user = SYSTEM_CALL(getuid, 0);
    mode_t mode = rights.gains_nothing ? 0 : file->st_mode;
    escape_cause cause =
        mode & S_ISUID && file->st_uid != user                             ? ESCAPE_SET_UID
        : mode & S_ISGID && mode & S_IXGRP && file->st_gid != rights.group ? ESCAPE_SET_GID
        : user != 0 && rights.may_ask && has_capabilities(path)            ? ESCAPE_CAPABILITIES
                                                                           : ESCAPE_NONE;
    if (cause && !(rights.may_ask && is_on_nosuid_mount(path))) {
        return cause;
    }
    return user != SYSTEM_CALL(geteuid, 0) || rights.group != rights.effective_group
               ? ESCAPE_EFFECTIVE_ID
               : ESCAPE_NONE;
}

/* Linking */

static bool has_soname(int file, const Elf64_Phdr *dynamic) {
    Elf64_Dyn entry = {.d_tag = DT_NEEDED};
    for (size_t at = 0; at < dynamic->p_filesz && entry.d_tag != DT_NULL; at += sizeof entry) {
        if (os_read_at(file, &entry, sizeof entry, dynamic->p_offset + at) != sizeof entry) {
            return false;
        }
        if (entry.d_tag == DT_SONAME) {
            return true;
        }
    }
    return false;
}

static bool is_musl_s_loader(const char *path) {
    const char *slash = strrchr(path, '/');
    return strstr(slash ? slash : path, "ld-musl");
}

static void examine_elf(int file, const char *path, const Elf64_Ehdr *header, program_file *found) {
    if (header->e_machine != ARCH_ELF_MACHINE || header->e_ident[EI_CLASS] != ELFCLASS64) {
        found->obstacle = ESCAPE_OTHER_PROCESSOR;
        return;
    }
    Elf64_Phdr dynamic = {0};
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        if (os_read_at(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment) !=
            sizeof segment) {
            return;
        }
        if (segment.p_type == PT_INTERP) {
            char loader[LONGEST_FIRST_LINE] = "";
            os_read_at(file, loader, sizeof loader - 1, segment.p_offset);
            found->loader = identify(loader);
            found->obstacle = is_musl_s_loader(loader) ? ESCAPE_MUSL : ESCAPE_NONE;
            return;
        }
        dynamic = segment.p_type == PT_DYNAMIC ? segment : dynamic;
    }
    /* The loader names no loader either, and can be run as a program; but it is a library. */
    if (is_musl_s_loader(path)) {
        found->obstacle = ESCAPE_MUSL;
    } else if (has_soname(file, &dynamic)) {
        found->loader = identify(path);
    } else if (header->e_phnum > 0) {
        found->obstacle = ESCAPE_STATIC;
    }
}

/* Returns whether it is a script. One with no first line is given to the shell. */
static bool examine_contents(const char *path, program_file *found) {
    union {
        Elf64_Ehdr header;
        char line[LONGEST_FIRST_LINE];
    } start = {.line = ""};
    int file = os_open(path, O_RDONLY);
    if (file < 0) {
        return false;
    }
    long length = os_read_at(file, &start, sizeof start - 1, 0);
    bool is_elf = memcmp(start.line, ELFMAG, SELFMAG) == 0;
    if (is_elf && length >= (long)sizeof start.header) {
        examine_elf(file, path, &start.header, found);
    } else if (!is_elf) {
        const char *name = memcmp(start.line, "#!", 2) == 0
                               ? start.line + 2 + strspn(start.line + 2, " \t")
                               : _PATH_BSHELL;
        *(char *)mempcpy(found->interpreter, name, strcspn(name, " \t\n")) = '\0';
    }
    os_close(file);
    return !is_elf;
}

void program_examine(const char *path, program_file *found) {
    *found = (program_file){0};
    struct stat status;
    for (int scripts = 0; scripts <= MAX_NESTED_SCRIPTS && is_executable(path, &status);
         scripts++) {
        if (!examine_contents(path, found)) {
            escape_cause privilege = gained_privilege(path, &status);
            found->obstacle = privilege ? privilege : found->obstacle;
            found->can_run = true;
            return;
        }
        path = found->interpreter;
    }
    found->interpreter[0] = '\0';
}
