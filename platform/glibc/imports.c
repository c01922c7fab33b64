#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "platform/libc.h"
#include "platform/os.h"
#include "platform/system_calls.h"

/* The loader has already added the module's base to the entries that are addresses. */
static uintptr_t dynamic_entry(const struct link_map *module, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

static void **slot_in(const struct link_map *module, ElfW(Sxword) table, ElfW(Sxword) table_size,
                      const char *name) {
    const ElfW(Rela) *relocations = (const void *)dynamic_entry(module, table);
    const ElfW(Sym) *symbols = (const void *)dynamic_entry(module, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(module, DT_STRTAB);
    size_t count = dynamic_entry(module, table_size) / sizeof *relocations;
    for (size_t i = 0; relocations && symbols && names && i < count; i++) {
        if (strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, name) == 0) {
            return (void **)(module->l_addr + relocations[i].r_offset);
        }
    }
    return NULL;
}

/* The loader protects the pages that lie wholly in this segment, and the one where it starts. */
static bool is_read_only(const struct link_map *module, uintptr_t page) {
    const ElfW(Ehdr) *header = (const void *)module_range_at(module->l_ld).start;
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (const ElfW(Phdr) *each = segments; each < segments + header->e_phnum; each++) {
        uintptr_t start = module->l_addr + each->p_vaddr;
        uintptr_t page_end = page + os_page_size();
        if (each->p_type == PT_GNU_RELRO && start < page_end && page_end <= start + each->p_memsz) {
            return true;
        }
    }
    return false;
}

void *libc_swap_import(void *library, const char *name, void *replacement) {
    struct link_map *module = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, &module) != 0) {
        return NULL;
    }
    void **slot = slot_in(module, DT_JMPREL, DT_PLTRELSZ, name);
    slot = slot ? slot : slot_in(module, DT_RELA, DT_RELASZ, name);
    uintptr_t page = (uintptr_t)slot - (uintptr_t)slot % os_page_size();
    bool is_protected = slot && is_read_only(module, page);
    if (!slot || (is_protected && SYSTEM_CALL(mprotect, (long)page, (long)os_page_size(),
                                              PROT_READ | PROT_WRITE) != 0)) {
        return NULL;
    }
    void *before = __atomic_exchange_n(slot, replacement, __ATOMIC_SEQ_CST);
    if (is_protected) {
        os_make_readable(page, os_page_size());
    }
    return before;
}
