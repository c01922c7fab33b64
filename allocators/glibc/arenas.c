#include "allocators/glibc/arenas.h"

#include <stdatomic.h>

#include "platform/code_object.h"
#include "platform/os.h"

enum { MAX_ARENAS = 4096, FREE = 0, CONTENDED = 2 };

/* The host's threads wait meanwhile, at the arenas that are locked already. */
#define TIMEOUT_NS (100 * NS_PER_MS)

static arena_head *main_arena;
static size_t body_offset;
static arena_head *locked[MAX_ARENAS];
static size_t locked_count;

const arena_body *arena_body_of(const arena_head *arena) {
    return (const arena_body *)((const char *)arena + body_offset);
}

const fast_bins *arena_fast_bins(const arena_head *arena) {
    return body_offset > sizeof *arena ? (const fast_bins *)(arena + 1) : NULL;
}

/* Its last bin is never used, and so always empty. */
static bool looks_like_body(const arena_body *body) {
    const uintptr_t *last_bin = body->bins[BINS - 1];
    uintptr_t empty = (uintptr_t)last_bin - CHUNK_HEADER;
    return last_bin[0] == empty && last_bin[1] == empty;
}

/* The ring links heads, so it closes only if the bodies are sought at the right offset. */
static bool ring_closes_at(const arena_head *first) {
    const arena_head *arena = first;
    for (size_t count = 0; count < MAX_ARENAS; count++) {
        const arena_body *body = arena_body_of(arena);
        if ((uintptr_t)arena % sizeof(uintptr_t) != 0 || !os_is_readable((uintptr_t)arena) ||
            !os_is_readable((uintptr_t)&body->max_system_bytes) || !looks_like_body(body) ||
            arena->lock > CONTENDED) {
            return false;
        }
        if ((arena = body->next) == first) {
            return true;
        }
    }
    return false;
}

static arena_head *head_of_main_arena(const arena_body *body) {
    static const size_t offsets[] = {sizeof(arena_head), sizeof(arena_head) + sizeof(fast_bins)};
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        body_offset = offsets[i];
        arena_head *head = (arena_head *)((uintptr_t)body - body_offset);
        if (ring_closes_at(head)) {
            return head;
        }
    }
    return NULL;
}

/* It has no symbol, but nothing else in libc's data looks like it. */
static arena_head *find_main_arena(void) {
    code_object libc = {0};
    code_object_find((uintptr_t)libc_own_address(), &libc);
    arena_head *found = NULL;
    for (const Elf64_Phdr *each = libc.segments; each < libc.segments + libc.segment_count;
         each++) {
        bool is_data = each->p_type == PT_LOAD && (each->p_flags & PF_W);
        for (size_t at = 0; is_data && !found && at + sizeof(arena_body) <= each->p_filesz;
             at += sizeof(uintptr_t)) {
            const arena_body *candidate = (const arena_body *)(libc.bias + each->p_vaddr + at);
            found = looks_like_body(candidate) ? head_of_main_arena(candidate) : NULL;
        }
    }
    return found;
}

static bool lock_arena(arena_head *arena, int64_t deadline_ns) {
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
    main_arena = main_arena ? main_arena : find_main_arena();
    if (!main_arena) {
        return "this glibc's arenas are laid out in an unknown way";
    }
    int64_t deadline_ns = os_monotonic_ns() + TIMEOUT_NS;
    arena_head *arena = main_arena;
    do {
        if (locked_count == MAX_ARENAS || !lock_arena(arena, deadline_ns)) {
            arenas_unlock();
            return "a thread stayed inside malloc for too long";
        }
        locked[locked_count++] = arena;
        arena = arena_body_of(arena)->next;
    } while (arena != main_arena);
    return NULL;
}

void arenas_unlock(void) {
    while (locked_count > 0) {
        arena_head *arena = locked[--locked_count];
        arena->lock = FREE;
        os_wake_all(&arena->lock);
    }
}

const arena_head *arenas_first(void) {
    for (size_t i = 0; i < locked_count; i++) {
        if (arena_body_of(locked[i])->next != locked[(i + 1) % locked_count]) {
            return NULL;
        }
    }
    return main_arena;
}
