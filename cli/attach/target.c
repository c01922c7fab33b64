#include "cli/attach/target.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/phrases.h"
#include "base/rounding.h"
#include "cli/terminal/output_file.h"
#include "platform/elf_file.h"
#include "platform/os.h"
#include "platform/preloading.h"
#include "platform/text_file.h"

/* Threads */

static void take_status_line(void *context, const char *line) {
    thread_status *status = context;
    const char *value = line + strcspn(line, "\t");
    value += *value != '\0';
    char *rest = NULL;
    unsigned long first = strtoul(value, &rest, 10);
    if (after_prefix(line, "Name:")) {
        copy_text(status->name, sizeof status->name, value);
    } else if (after_prefix(line, "State:")) {
        status->state = *value;
    } else if (after_prefix(line, "Tgid:")) {
        status->process = (int)first;
    } else if (after_prefix(line, "PPid:")) {
        status->parent = (int)first;
    } else if (after_prefix(line, "TracerPid:")) {
        status->tracer = (int)first;
    } else if (after_prefix(line, "Uid:")) {
        status->real_user = (uint32_t)first;
        status->user = (uint32_t)strtoul(rest, NULL, 10);
    } else if (after_prefix(line, "Seccomp:")) {
        status->seccomp_mode = (unsigned)first;
    } else if (after_prefix(line, "Seccomp_filters:")) {
        status->seccomp_filters = (unsigned)first;
    }
}

thread_status status_of_thread(int tid) {
    thread_status status = {0};
    read_lines(make_phrase("/proc/%d/status", tid).text, take_status_line, &status);
    return status;
}

static void add_number(void *numbers, const char *name) {
    if (*name >= '0' && *name <= '9') {
        APPEND(*(id_list *)numbers) = (int)strtol(name, NULL, 10);
    }
}

id_list numbered_entries(const char *folder) {
    id_list numbers = {0};
    os_list_folder(folder, add_number, &numbers);
    return numbers;
}

/* With a `parent` of 0, any will do. */
static id_list living_in(const char *folder, int parent) {
    id_list ids = numbered_entries(folder);
    size_t kept = 0;
    for (size_t i = 0; i < ids.count; i++) {
        thread_status status = status_of_thread(ids.items[i]);
        if (!has_ended(status) && (!parent || status.parent == parent)) {
            ids.items[kept++] = ids.items[i];
        }
    }
    ids.count = kept;
    return ids;
}

id_list threads_of(int pid) {
    return living_in(make_phrase("/proc/%d/task", pid).text, 0);
}

id_list children_of(int pid) {
    return living_in("/proc", pid);
}

/* Memory */

bool target_read(const target *self, uintptr_t address, void *bytes, size_t size) {
    return pread(self->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

char *target_text(const target *self, uintptr_t address) {
    char text[512] = "";
    (void)!pread(self->memory, text, sizeof text - 1, (off_t)address);
    return copy_string(text);
}

/* Modules */

static void read_dynamic_section(const target *self, target_module *module, uintptr_t address) {
    enum { MAX_ENTRIES = 1024 };
    Elf64_Dyn entries[MAX_ENTRIES] = {0};
    (void)!pread(self->memory, entries, sizeof entries - sizeof *entries, (off_t)address);
    for (const Elf64_Dyn *each = entries; each->d_tag != DT_NULL; each++) {
        uintptr_t table = each->d_un.d_ptr; /* to which the loader has mostly added the bias */
        table += table < module->bias ? module->bias : 0;
        module->symbols = each->d_tag == DT_SYMTAB ? table : module->symbols;
        module->names = each->d_tag == DT_STRTAB ? table : module->names;
        module->hashes = each->d_tag == DT_GNU_HASH ? table : module->hashes;
    }
}

static bool read_module(const target *self, uintptr_t start, target_module *module) {
    enum { MAX_SEGMENTS = 64 };
    Elf64_Ehdr header;
    Elf64_Phdr segments[MAX_SEGMENTS];
    if (!target_read(self, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phnum > MAX_SEGMENTS ||
        !target_read(self, start + header.e_phoff, segments, header.e_phnum * sizeof *segments)) {
        return false;
    }
    for (const Elf64_Phdr *each = segments; each < segments + header.e_phnum; each++) {
        if (each->p_type == PT_LOAD && !module->range.start) {
            module->range.start = start;
            module->bias = start - (each->p_vaddr - each->p_offset);
        }
        uintptr_t end = module->bias + each->p_vaddr + each->p_memsz;
        module->range.end = each->p_type == PT_LOAD ? end : module->range.end;
        if (each->p_type == PT_LOAD && each->p_flags & PF_X) {
            module->spare_code = round_up(end, 16);
            module->spare_size = round_up(end, os_page_size()) - module->spare_code;
        } else if (each->p_type == PT_DYNAMIC) {
            read_dynamic_section(self, module, module->bias + each->p_vaddr);
        }
    }
    return module->range.start != 0;
}

typedef struct map_reading {
    target *self;
    char program[OS_PATH_MAX];
    target_module candidate; /* a file that is only mapped as data has no code after it */
} map_reading;

static void take_map_line(void *context, const char *line) {
    map_reading *reading = context;
    target *self = reading->self;
    char *rest = NULL;
    address_range range = {.start = strtoull(line, &rest, 16)};
    range.end = strtoull(rest + (*rest != '\0'), &rest, 16);
    if (strlen(rest) < strlen(" rwxp ")) {
        return;
    }
    const char *path = strpbrk(rest, "/[") ?: "";
    APPEND(self->mappings) =
        (target_mapping){range, !after_prefix(rest, " ---"), strcmp(path, "[stack]") == 0};
    target_module *candidate = &reading->candidate;
    if (*path == '/' && rest[4] == 'p' && strtoull(rest + strlen(" rwxp "), NULL, 16) == 0 &&
        !after_prefix(path, "/dev/")) {
        free(candidate->path);
        *candidate = (target_module){.path = copy_string(path), .range = range};
    }
    if (rest[3] == 'x' && candidate->path && strcmp(candidate->path, path) == 0) {
        target_module module = {candidate->path, .is_program = strcmp(path, reading->program) == 0};
        if (read_module(self, candidate->range.start, &module)) {
            module.is_loader = target_symbol(self, &module, "_rtld_global").start != 0;
            APPEND(self->modules) = module;
            candidate->path = NULL;
        }
    }
}

static void forget_mappings(target *self) {
    for (size_t i = 0; i < self->modules.count; i++) {
        free(self->modules.items[i].path);
    }
    free(self->modules.items);
    free(self->mappings.items);
    self->modules.items = NULL;
    self->mappings.items = NULL;
    self->modules.count = self->mappings.count = 0;
}

void target_refresh(target *self) {
    forget_mappings(self);
    map_reading reading = {.self = self};
    os_read_link(make_phrase("/proc/%d/exe", self->tid).text, reading.program);
    read_lines(make_phrase("/proc/%d/maps", self->tid).text, take_map_line, &reading);
    free(reading.candidate.path);
}

int target_open(target *self, int pid) {
    id_list threads = threads_of(pid);
    *self = (target){process_identify(pid), threads.count ? threads.items[0] : pid, .memory = -1};
    free(threads.items);
    self->status = status_of_thread(self->tid);
    if (threads.count == 0) {
        return -ESRCH;
    }
    self->memory = os_open(make_phrase("/proc/%d/mem", self->tid).text, O_RDWR);
    if (self->memory < 0) {
        return self->memory;
    }
    target_refresh(self);
    return 0;
}

void target_close(target *self) {
    forget_mappings(self);
    if (self->memory >= 0) {
        close(self->memory);
    }
    self->memory = -1;
}

char *target_path(const target *self, const char *path) {
    return format_string("/proc/%d/root%s", self->tid, path);
}

bool target_shares(const target *self, const char *path) {
    char *inside = target_path(self, path);
    bool is_same = is_same_file(inside, path);
    free(inside);
    return is_same;
}

bool target_has_folder(const target *self, const char *path) {
    char *inside = target_path(self, path);
    struct stat status;
    bool has_it = lstat(inside, &status) == 0 && S_ISDIR(status.st_mode);
    free(inside);
    return has_it;
}

static bool is_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

string_list files_out_of_sight(target *self) {
    string_list paths = {0};
    target_refresh(self);
    for (size_t i = 0; i < self->modules.count && process_is_running(self->process); i++) {
        const target_module *each = &self->modules.items[i];
        if (target_shares(self, each->path)) {
            continue;
        }
        char *path = each->is_program ? format_string("/proc/%d/exe", self->tid)
                                      : target_path(self, each->path);
        if (!is_plain_file(path)) { /* after a chroot, the mappings have the paths of this side */
            free(path);
            path = copy_string(each->path);
        }
        if (is_plain_file(path)) {
            APPEND(paths) = copy_string(path);
        }
        free(path);
    }
    return paths;
}

const target_module *target_module_named(const target *self, const char *prefix) {
    for (size_t i = 0; i < self->modules.count; i++) {
        const char *name = basename(self->modules.items[i].path);
        if (after_prefix(after_prefix(name, "memfd:") ?: name, prefix)) {
            return &self->modules.items[i];
        }
    }
    return NULL;
}

const target_module *target_module_at(const target *self, uintptr_t address) {
    for (size_t i = 0; i < self->modules.count; i++) {
        if (range_contains(self->modules.items[i].range, address)) {
            return &self->modules.items[i];
        }
    }
    return NULL;
}

/* A namespace of dlmopen has a second one, which lies lower. */
const target_module *target_libc(const target *self) {
    for (size_t i = self->modules.count; i-- > 0;) {
        if (target_symbol(self, &self->modules.items[i], "gnu_get_libc_version").start) {
            return &self->modules.items[i];
        }
    }
    return NULL;
}

address_range target_symbol(const target *self, const target_module *module, const char *name) {
    enum { MAX_CHAIN = 4096 };
    struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    } table;
    if (!module || !module->hashes || !target_read(self, module->hashes, &table, sizeof table) ||
        !table.bucket_count) {
        return (address_range){0};
    }
    uint32_t hash = elf_name_hash(name);
    uintptr_t buckets = module->hashes + sizeof table + table.filter_words * sizeof(uint64_t);
    uintptr_t chains = buckets + table.bucket_count * sizeof hash;
    uint32_t first = 0;
    target_read(self, buckets + hash % table.bucket_count * sizeof hash, &first, sizeof first);
    uint32_t link = 0;
    for (uint32_t i = first; first && !(link & 1) && i - first < MAX_CHAIN; i++) {
        Elf64_Sym symbol;
        char found[64] = "";
        if (!target_read(self, chains + (i - table.first_symbol) * sizeof link, &link,
                         sizeof link)) {
            break;
        }
        if ((link ^ hash) >> 1 == 0 &&
            target_read(self, module->symbols + i * sizeof symbol, &symbol, sizeof symbol) &&
            symbol.st_shndx != SHN_UNDEF && strlen(name) < sizeof found &&
            target_read(self, module->names + symbol.st_name, found, strlen(name) + 1) &&
            strncmp(found, name, sizeof found) == 0) {
            uintptr_t start = module->bias + symbol.st_value;
            return (address_range){start, start + symbol.st_size};
        }
    }
    return (address_range){0};
}

uintptr_t target_attachment_address(const target *self) {
    return target_symbol(self, target_module_named(self, PRELOAD_LIBRARY), ATTACHMENT_SYMBOL).start;
}

attachment_block target_attachment(const target *self) {
    attachment_block block;
    uintptr_t address = target_attachment_address(self);
    if (!address || !target_read(self, address, &block, sizeof block) || !block.version) {
        return (attachment_block){0};
    }
    block.error[sizeof block.error - 1] = '\0';
    return block;
}

attachment_state target_state(const target *self) {
    attachment_block block = target_attachment(self);
    return (attachment_state)block.state;
}
