/* Finds a module by an address. dl_iterate_phdr would take a lock, which a thread may hold while it
 * allocates, and which a fork can leave held for good. */
#include "base/rounding.h"
#include "platform/libc.h"
#include "platform/os.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden"))); /* NOLINT: the linker's */

/* The entry of a module that is being unloaded may have been freed. */
#define READS_ENTRIES __attribute__((no_sanitize("address", "thread"))) static

enum { MAX_MODULES = 1 << 16, MAX_PRIVATE_WORDS = 128 };

#define LINK(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

/* A module that another thread unloads meanwhile leaves the list before its entry is freed. So a
 * link counts only if it still leads back, and the walk starts anew otherwise. */
READS_ENTRIES const struct link_map *
first_module_that(bool (*fits)(const struct link_map *, uintptr_t), uintptr_t argument) {
    const struct link_map *before = NULL;
    const struct link_map *module = _r_debug.r_map;
    for (int steps = 0; module && steps < MAX_MODULES; steps++) {
        const struct link_map *after = LINK(module->l_next);
        bool does_fit = fits(module, argument);
        if (before && (LINK(module->l_prev) != before || LINK(before->l_next) != module)) {
            before = NULL;
            module = _r_debug.r_map;
        } else if (does_fit) {
            return module;
        } else {
            before = module;
            module = after;
        }
    }
    return NULL;
}

/* The word at which an entry's private part has the module's start and end, or 0. */
static _Atomic size_t range_word;

READS_ENTRIES address_range range_of(const struct link_map *module, size_t word) {
    return *(const address_range *)((const uintptr_t *)module + word);
}

/* The kernel maps the loader, and leaves the space between its segments to other mappings. */
static bool is_in_gap(uintptr_t module_start, uintptr_t address) {
    if (module_start != _r_debug.r_ldbase) {
        return false;
    }
    const ElfW(Ehdr) *header = (const void *)module_start;
    const ElfW(Phdr) *segments = (const void *)(module_start + header->e_phoff);
    uintptr_t page_end = round_up(address - module_start + 1, os_page_size());
    for (const ElfW(Phdr) *each = segments; each < segments + header->e_phnum; each++) {
        if (each->p_type == PT_LOAD && each->p_vaddr < page_end &&
            page_end - os_page_size() < each->p_vaddr + each->p_memsz) {
            return false;
        }
    }
    return true;
}

static bool holds(const struct link_map *module, uintptr_t address) {
    address_range range = range_of(module, range_word);
    return range_contains(range, address) && !is_in_gap(range.start, address);
}

/* Where this code's own module starts is known, so its entry shows which word that is. */
static bool shows_range_word(const struct link_map *module, uintptr_t own_start) {
    for (size_t word = sizeof *module / sizeof word; word < MAX_PRIVATE_WORDS; word++) {
        address_range range = range_of(module, word);
        if (range.start == own_start && range_contains(range, (uintptr_t)module->l_ld)) {
            range_word = word;
            return true;
        }
    }
    return false;
}

loaded_module libc_listed_module_at(const void *address) {
    bool is_known = range_word || first_module_that(shows_range_word, (uintptr_t)__ehdr_start);
    const struct link_map *module = is_known ? first_module_that(holds, (uintptr_t)address) : NULL;
    return module ? (loaded_module){range_of(module, range_word), module} : (loaded_module){0};
}

loaded_module libc_module_at(const void *address) {
    if (!newer_find_object) {
        return libc_listed_module_at(address);
    }
    found_object found;
    if (newer_find_object(address, &found) != 0) {
        return (loaded_module){0};
    }
    return is_in_gap(found.start, (uintptr_t)address)
               ? libc_listed_module_at(address)
               : (loaded_module){{found.start, found.end}, found.link_map};
}
