#include "platform/module_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/rounding.h"
#include "platform/text_file.h"

#define PROGRAM_LINK "/proc/thread-self/exe"
#define MAPPING_LINKS "/proc/self/map_files/"
#define DELETED " (deleted)"

static int descriptor_in(const char *name) {
    bool is_special = after_prefix(name, "/proc/") || after_prefix(name, "/dev/fd/");
    const char *folder = is_special ? strstr(name, "/fd/") : NULL;
    int number = folder ? 0 : -1;
    for (const char *at = folder ? folder + strlen("/fd/") : ""; *at && number >= 0; at++) {
        number = *at >= '0' && *at <= '9' && number < INT32_MAX / 16 ? 10 * number + *at - '0' : -1;
    }
    return number;
}

__attribute__((no_sanitize_address)) module_origin module_origin_of(const code_object *object) {
    module_origin origin = {.descriptor = descriptor_in(object->loader_name),
                            .is_program = object->loader_name[0] == '\0'};
    for (size_t i = 0; i < object->segment_count && !origin.first_mapping.end; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        uintptr_t start = object->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            origin.first_mapping =
                (address_range){start - start % os_page_size(),
                                round_up(start + segment->p_filesz, os_page_size())};
            bool has_header = segment->p_offset == 0 && (segment->p_flags & PF_R);
            origin.sections_at = has_header ? ((const Elf64_Ehdr *)start)->e_shoff : 0;
        }
    }
    return origin;
}

typedef struct link_name {
    char text[64];
} link_name;

/* snprintf would take too much of the host's stack. */
static char *put_hexadecimal(char *out, uintptr_t number) {
    for (int shift = (63 - __builtin_clzl(number | 1)) / 4 * 4; shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[number >> shift & 15];
    }
    return out;
}

/* Anybody may read this link, which takes no descriptor. Following it takes CAP_SYS_ADMIN or
 * CAP_CHECKPOINT_RESTORE. */
static link_name mapping_link(const module_origin *origin) {
    link_name link = {MAPPING_LINKS};
    char *out = put_hexadecimal(link.text + strlen(MAPPING_LINKS), origin->first_mapping.start);
    *out = '-';
    put_hexadecimal(out + 1, origin->first_mapping.end);
    return link;
}

/* Returns whether the kernel had marked the target as deleted. It is empty after a failure. */
static bool read_file_link(const char *link, char target[OS_PATH_MAX]) {
    long end = os_read_link(link, target) - (long)strlen(DELETED);
    bool is_deleted = end > 0 && strcmp(target + end, DELETED) == 0;
    if (is_deleted) {
        target[end] = '\0';
    }
    return is_deleted;
}

void module_file_path(const module_origin *origin, const char *loader_name,
                      char path[OS_PATH_MAX]) {
    path[0] = '\0';
    bool is_misnamed = origin->is_program
                           ? getauxval(AT_BASE) == 0 /* as by `ld.so PROGRAM` */
                           : loader_name[0] != '/' || after_prefix(loader_name, "/proc/") ||
                                 origin->descriptor >= 0;
    if (is_misnamed) {
        read_file_link(mapping_link(origin).text, path);
    }
    if (path[0]) {
        return;
    }
    if (origin->is_program) {
        read_file_link(PROGRAM_LINK, path);
    } else if (strchr(loader_name, '/')) {
        os_absolute_path(loader_name, path);
    } else {
        os_join_path(path, "", loader_name);
    }
}

static bool is_deleted(const module_origin *origin) {
    char target[OS_PATH_MAX];
    return read_file_link(mapping_link(origin).text, target);
}

/* The host may have reused the number, and to open a pipe or a terminal could disturb it. */
static bool open_by_descriptor(elf_file *file, const module_origin *origin, const char *path,
                               elf_build wanted) {
    link_name link;
    char target[OS_PATH_MAX];
    snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", origin->descriptor);
    read_file_link(link.text, target);
    return strcmp(target, path) == 0 && elf_open(file, link.text, wanted);
}

bool module_file_open(elf_file *file, const module_origin *origin, const char *path, build_id id) {
    elf_build wanted = {id, origin->sections_at};
    bool may_be_at_path = path[0] == '/' && (id.size > 0 || !is_deleted(origin));
    return (origin->is_program && elf_open(file, PROGRAM_LINK, wanted)) ||
           (may_be_at_path && elf_open(file, path, wanted)) ||
           (origin->descriptor >= 0 && open_by_descriptor(file, origin, path, wanted)) ||
           (path[0] == '/' && elf_open(file, mapping_link(origin).text, wanted)) ||
           elf_open_loaded(file, origin->first_mapping.start, wanted);
}
