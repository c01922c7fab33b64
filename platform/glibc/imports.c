/* Changes to what the loader has bound, and to what it will bind. */
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "platform/code_object.h"
#include "platform/elf_file.h"
#include "platform/os.h"
#include "platform/system_calls.h"

static uintptr_t dynamic_entry(const struct link_map *module, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

/* The loader has added the module's base, unless the dynamic section is read-only. */
static void *dynamic_table(const struct link_map *module, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_entry(module, tag);
    return (void *)(address && address < module->l_addr ? module->l_addr + address : address);
}

/* Writing */

/* Of RELRO, the loader protects the pages that lie wholly in it, and the one where it starts. */
static int protection_at(const struct link_map *module, uintptr_t address) {
    code_object object;
    if (!code_object_find((uintptr_t)module->l_ld, &object)) {
        return PROT_NONE;
    }
    uintptr_t page_end = (address | (os_page_size() - 1)) + 1;
    int protection = PROT_NONE;
    for (size_t i = 0; i < object.segment_count; i++) {
        const ElfW(Phdr) *each = &object.segments[i];
        uintptr_t start = module->l_addr + each->p_vaddr;
        if (each->p_type == PT_GNU_RELRO && start < page_end && page_end <= start + each->p_memsz) {
            return PROT_READ;
        }
        if (each->p_type == PT_LOAD && address - start < each->p_memsz) {
            protection = PROT_READ | (each->p_flags & PF_W ? PROT_WRITE : 0) |
                         (each->p_flags & PF_X ? PROT_EXEC : 0);
        }
    }
    return protection;
}

static bool protect_page_at(uintptr_t address, int protection) {
    return SYSTEM_CALL(mprotect, (long)(address - address % os_page_size()), (long)os_page_size(),
                       protection) == 0;
}

/* The page keeps its rights meanwhile, since a policy might not give them back. */
static bool write_word(const struct link_map *module, void *word, uintptr_t value) {
    int usual = protection_at(module, (uintptr_t)word);
    bool is_protected = !(usual & PROT_WRITE);
    if (!usual || (is_protected && !protect_page_at((uintptr_t)word, usual | PROT_WRITE))) {
        return false;
    }
    __atomic_store_n((uintptr_t *)word, value, __ATOMIC_SEQ_CST);
    if (is_protected) {
        protect_page_at((uintptr_t)word, usual);
    }
    return true;
}

/* Imports */

/* The words that the loader fills with the addresses of symbols. */
typedef struct import_table {
    const struct link_map *module;
    const ElfW(Rela) * next, *end;
    const ElfW(Sym) * symbols;
    const char *names;
} import_table;

/* `tag` is DT_JMPREL for the calls that may be bound lazily, or DT_RELA for the rest. */
static import_table imports_of(const struct link_map *module, ElfW(Sxword) tag) {
    const ElfW(Rela) *first = dynamic_table(module, tag);
    size_t size = dynamic_entry(module, tag == DT_RELA ? DT_RELASZ : DT_PLTRELSZ);
    size_t without_symbols = tag == DT_RELA ? dynamic_entry(module, DT_RELACOUNT) : 0;
    return first
               ? (import_table){module, first + without_symbols, first + size / sizeof *first,
                                dynamic_table(module, DT_SYMTAB), dynamic_table(module, DT_STRTAB)}
               : (import_table){0};
}

static void **next_import(import_table *table, const char **name) {
    while (table->symbols && table->next < table->end) {
        const ElfW(Rela) *each = table->next++;
        if (ELF64_R_SYM(each->r_info) && each->r_offset % sizeof(void *) == 0) {
            *name = table->names + table->symbols[ELF64_R_SYM(each->r_info)].st_name;
            return (void **)(table->module->l_addr + each->r_offset);
        }
    }
    return NULL;
}

static void **slot_in(const struct link_map *module, ElfW(Sxword) tag, const char *wanted) {
    import_table table = imports_of(module, tag);
    const char *name = NULL;
    void **slot = NULL;
    while ((slot = next_import(&table, &name)) && strcmp(name, wanted) != 0) {
    }
    return slot;
}

void *libc_swap_import(const void *in_library, const char *name, void *replacement) {
    const struct link_map *module = libc_module_at(in_library).link_map;
    if (!module) {
        return NULL;
    }
    void **slot = slot_in(module, DT_JMPREL, name) ?: slot_in(module, DT_RELA, name);
    void *before = slot ? *slot : NULL;
    return slot && write_word(module, slot, (uintptr_t)replacement) ? before : NULL;
}

typedef struct redirection_list {
    const redirection *items;
    size_t count;
    bool is_undone;
    bool (*spares)(const struct link_map *module, const redirection *first); /* may be NULL */
    unsigned long long loads; /* so many modules were loaded in full */
    bool has_failed;
} redirection_list;

static void redirect_in_table(redirection_list *list, import_table table) {
    uintptr_t lowest = UINTPTR_MAX;
    uintptr_t highest = 0;
    for (const redirection *each = list->items; each < list->items + list->count; each++) {
        uintptr_t old = (uintptr_t)(list->is_undone ? each->to : each->from);
        lowest = old < lowest ? old : lowest;
        highest = old > highest ? old : highest;
    }
    const char *name = NULL;
    for (void **slot = NULL; (slot = next_import(&table, &name));) {
        for (size_t i = 0; i < list->count && (uintptr_t)*slot - lowest <= highest - lowest; i++) {
            const redirection *each = &list->items[i];
            if (*slot == (list->is_undone ? each->to : each->from) &&
                strcmp(name, each->name) == 0) {
                list->has_failed |= !write_word(
                    table.module, slot, (uintptr_t)(list->is_undone ? each->from : each->to));
            }
        }
    }
}

/* A module that another thread is loading must not be touched: its RELRO is still being written.
 * Since glibc 2.35 it is not found until then. Before, the walk gives up if there may be one. */
static int redirect_in_module(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    redirection_list *list = context;
    if (!newer_find_object && info->dlpi_adds != list->loads) {
        list->loads = info->dlpi_adds;
        return 1;
    }
    const struct link_map *module = libc_module_at(info->dlpi_phdr).link_map;
    if (module && module->l_ld && !(list->spares && list->spares(module, list->items))) {
        redirect_in_table(list, imports_of(module, DT_JMPREL));
        redirect_in_table(list, imports_of(module, DT_RELA));
    }
    return 0;
}

static bool redirect_imports(redirection_list list) {
    enum { MAX_TRIES = 1000 };
    for (int tries = 0; list.count > 0 && tries < MAX_TRIES; tries++) {
        dladdr(libc_own_address(), &(Dl_info){0}); /* which waits for a load that is under way */
        if (dl_iterate_phdr(redirect_in_module, &list) == 0) {
            return !list.has_failed;
        }
    }
    return list.count == 0;
}

/* Exports */

/* The symbols that may have a name. A function has one for each of its versions. */
typedef struct hash_chain {
    ElfW(Sym) * symbol;
    const uint32_t *hash; /* NULL at the end */
    const char *names, *name;
} hash_chain;

static hash_chain chain_for(const struct link_map *module, const char *name) {
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        ElfW(Addr) filter[];
    } *table = module ? dynamic_table(module, DT_GNU_HASH) : NULL;
    if (!table || !table->bucket_count) {
        return (hash_chain){0};
    }
    uint32_t hash = elf_name_hash(name);
    const uint32_t *buckets = (const void *)(table->filter + table->filter_words);
    uint32_t first = buckets[hash % table->bucket_count];
    return (hash_chain){(ElfW(Sym) *)dynamic_table(module, DT_SYMTAB) + first,
                        first ? buckets + table->bucket_count + first - table->first_symbol : NULL,
                        dynamic_table(module, DT_STRTAB), name};
}

static ElfW(Sym) * next_function(hash_chain *chain) {
    while (chain->hash && chain->symbol && chain->names) {
        ElfW(Sym) *symbol = chain->symbol++;
        chain->hash = *chain->hash & 1 ? NULL : chain->hash + 1;
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            strcmp(chain->names + symbol->st_name, chain->name) == 0) {
            return symbol;
        }
    }
    return NULL;
}

void *libc_exported_function(const void *in_module, const char *name) {
    const struct link_map *module = libc_module_at(in_module).link_map;
    hash_chain chain = chain_for(module, name);
    const ElfW(Sym) *symbol = next_function(&chain);
    return symbol ? (void *)(module->l_addr + symbol->st_value) : NULL;
}

void *libc_function_in_force(const char *name) {
    void *found = dlsym(RTLD_DEFAULT, name);
    const struct link_map *module = libc_module_at(found).link_map;
    if (!module || module->l_prev || libc_exported_function(found, name)) {
        return found;
    }
    while ((module = module->l_next) && !libc_exported_function(module->l_ld, name)) {
    }
    void *library = module ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? dlsym(library, name) : NULL; /* which picks among its versions */
}

bool libc_comes_before(const void *in_module) {
    const struct link_map *libc = libc_module_at(libc_own_address()).link_map;
    const struct link_map *module = libc_module_at(in_module).link_map;
    while (module && module != libc) {
        module = module->l_prev;
    }
    return module != NULL;
}

static bool change_symbols(const struct link_map *module, const char *name, void *from, void *to) {
    bool is_changed = true;
    hash_chain chain = chain_for(module, name);
    for (ElfW(Sym) *symbol = NULL; (symbol = next_function(&chain));) {
        if (module->l_addr + symbol->st_value == (uintptr_t)from) {
            is_changed &= write_word(module, &symbol->st_value, (uintptr_t)to - module->l_addr);
        }
    }
    return is_changed;
}

void libc_redirect_look_ups(redirection change) {
    const struct link_map *module = libc_module_at(change.from).link_map;
    void **own_call = libc_exported_function(change.from, change.name)
                          ? slot_in(module, DT_JMPREL, change.name)
                          : NULL;
    if (own_call && share_a_module(change.from, *own_call)) { /* it may not be bound yet */
        write_word(module, own_call, (uintptr_t)(dlsym(RTLD_DEFAULT, change.name) ?: change.from));
    }
    change_symbols(module, change.name, change.from, change.to);
}

static bool is_home(const struct link_map *module, const redirection *first) {
    return module == libc_module_at(first->from).link_map;
}

void libc_redirect_callers(const redirection *changes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        libc_redirect_look_ups(changes[i]);
    }
    redirect_imports((redirection_list){changes, count, .spares = is_home});
}

static bool is_libunwind(const struct link_map *module, const redirection *first) {
    (void)first;
    return strstr(basename(module->l_name), "libunwind");
}

bool libc_interpose(const redirection *changes, size_t count) {
    bool is_whole = true;
    for (const redirection *each = changes; each < changes + count; each++) {
        is_whole &=
            change_symbols(libc_module_at(each->from).link_map, each->name, each->from, each->to);
    }
    return redirect_imports((redirection_list){changes, count, .spares = is_libunwind}) && is_whole;
}

void libc_undo_redirections(const redirection *changes, size_t count) {
    for (const redirection *each = changes; each < changes + count; each++) {
        change_symbols(libc_module_at(each->from).link_map, each->name, each->to, each->from);
    }
    redirect_imports((redirection_list){changes, count, .is_undone = true});
}
