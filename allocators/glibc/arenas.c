#include "allocators/glibc/arenas.h"

#include <stdatomic.h>

#include "platform/libc.h"
#include "platform/os.h"

enum { MAX_ARENAS = 4096, FREE = 0, CONTENDED = 2 };

/* The host's threads wait meanwhile, at the arenas that are locked already. */
#define TIMEOUT_NS (100 * NS_PER_MS)

static malloc_arena *main_arena;
static malloc_arena *locked[MAX_ARENAS];
static size_t locked_count;

/* Its last bin is never used, and so always empty. */
static bool looks_like_main_arena(const malloc_arena *arena) {
    const uintptr_t *last_bin = arena->bins[BINS - 1];
    uintptr_t empty = (uintptr_t)last_bin - CHUNK_HEADER;
    return last_bin[0] == empty && last_bin[1] == empty && arena->system_bytes > 0 &&
           arena->max_system_bytes > 0 &&
           (arena->next == arena ||
            (uintptr_t)arena->next % HEAP_RESERVATION == sizeof(heap_header));
}

/* It has no symbol, but nothing else in libc's data looks like it. */
static malloc_arena *find_main_arena(void) {
    char *base = (char *)module_range_at(libc_own_address()).start;
    if (!base) {
        return NULL;
    }
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)base;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(base + header->e_phoff);
    malloc_arena *found = NULL;
    size_t count = 0;
    for (const Elf64_Phdr *each = segments; each < segments + header->e_phnum; each++) {
        bool is_data = each->p_type == PT_LOAD && (each->p_flags & PF_W);
        for (size_t at = 0; is_data && at + sizeof *found <= each->p_filesz; at += 8) {
            malloc_arena *candidate = (malloc_arena *)(base + each->p_vaddr + at);
            if (looks_like_main_arena(candidate)) {
                found = candidate;
                count++;
            }
        }
    }
    return count == 1 ? found : NULL;
}

static bool lock_arena(malloc_arena *arena, int64_t deadline_ns) {
    while (atomic_exchange(&arena->lock, CONTENDED) != FREE) {
        int64_t left_ns = deadline_ns - os_monotonic_ns();
        if (left_ns <= 0) {
            return false;
        }
        os_wait(&arena->lock, CONTENDED, left_ns);
    }
    return true;
}

const char *arenas_lock(void) {
    if (!is_tested_glibc()) {
        return "tenure knows the heap of glibc 2.36 only";
    }
    main_arena = main_arena ? main_arena : find_main_arena();
    if (!main_arena) {
        return "glibc's main arena was not found";
    }
    int64_t deadline_ns = os_monotonic_ns() + TIMEOUT_NS;
    malloc_arena *arena = main_arena;
    do {
        if (locked_count == MAX_ARENAS || !lock_arena(arena, deadline_ns)) {
            arenas_unlock();
            return "a thread stayed inside malloc for too long";
        }
        locked[locked_count++] = arena;
        arena = arena->next;
    } while (arena != main_arena);
    return NULL;
}

void arenas_unlock(void) {
    while (locked_count > 0) {
        malloc_arena *arena = locked[--locked_count];
        arena->lock = FREE;
        os_wake_all(&arena->lock);
    }
}

const malloc_arena *arenas_first(void) {
    for (size_t i = 0; i < locked_count; i++) {
        if (locked[i]->next != locked[(i + 1) % locked_count]) {
            return NULL;
        }
    }
    return main_arena;
}
