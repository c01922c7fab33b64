/* The roots of a heap whose pointers can be anywhere: the process's own memory, by what it is. */
#include <tenure_host.h>

#include "core/recorder.h"
#include "holders/search.h"
#include "platform/text_file.h"

static void exclude(tenure_search *search, address_range range) {
    tenure_search_exclude(search, (const void *)range.start, range.end - range.start);
}

/* The part of the mapping that is a module's. Its .bss can share a mapping with other memory. */
static address_range module_part_of(const written_mapping *mapping) {
    address_range part = mapping->range;
    uintptr_t module_end = module_range_at((const void *)part.start).end;
    return module_end ? (address_range){part.start, part.end < module_end ? part.end : module_end}
                      : (address_range){0};
}

/* libc comes last: a stream's buffer is one step from it, and is often a block that was used before
 * and is full of stale pointers. */
static void scan_globals(tenure_search *search) {
    const written_memory *memory = &search->host->memory;
    address_range libc = module_range_at(libc_own_address());
    for (int is_libcs_turn = false; is_libcs_turn <= true; is_libcs_turn++) {
        search->roots_have_stale_buffers = is_libcs_turn;
        for (size_t i = 0; i < memory->count; i++) {
            if (range_contains(libc, memory->items[i].range.start) == is_libcs_turn) {
                search_scan_roots(search, module_part_of(&memory->items[i]), ROOT_GLOBAL, 0);
            }
        }
        search_follow_credible(search);
    }
    search->roots_have_stale_buffers = false;
    for (size_t i = 0; i < memory->count; i++) {
        exclude(search, module_part_of(&memory->items[i]));
    }
}

/* Threads */

static address_range stack_of(const host_image *host, const libc_thread *thread) {
    size_t count = SCRATCH_COUNT_UP_TO(host->memory, libc_main_frames_end());
    return thread->stack.start || count == 0 ? thread->stack : host->memory.items[count - 1].range;
}

static uint32_t name_of(tenure_search *search, const libc_thread *thread) {
    const seen_thread *seen = thread_snapshot_find(search->host->snapshot, thread->os_id);
    return search_text(search, seen ? seen->name : thread->os_id ? "(new)" : "(exited)");
}

/* A signal stack or a coroutine's can lie in a frame, with other live frames beneath it. */
__attribute__((no_sanitize_address)) static bool is_inner_stack(address_range in_use) {
    uintptr_t bottom = recorder.rules.coroutine_bottom;
    for (uintptr_t word = in_use.start; word < in_use.end; word += sizeof word) {
        if (bottom && arch_without_signature(*(const uintptr_t *)word) == bottom) {
            return true;
        }
    }
    return os_is_on_signal_stack(in_use.start);
}

/* A thread that is running, or is on a stack of another kind, may be using all of its own. */
static void scan_stack(tenure_search *search, const libc_thread *thread) {
    const thread_snapshot *snapshot = search->host->snapshot;
    const seen_thread *seen = thread_snapshot_find(snapshot, thread->os_id);
    uint32_t name = name_of(search, thread);
    address_range stack = stack_of(search->host, thread);
    address_range in_use = stack;
    if (thread->os_id == 0) {
        in_use.start = thread->stack.start ? stack.end : libc_main_frames_end();
        if (thread->is_cached && recorder.was_forked) { /* its thread lives on in the parent */
            search_scan_stale(search, thread->whole);
        }
    } else if (thread->os_id == snapshot->own_id &&
               range_contains(stack, snapshot->stack_pointer)) {
        in_use.start = snapshot->stack_pointer;
        in_use.start =
            snapshot->is_exiting ? libc_start_of_frames_before_exit(in_use) : in_use.start;
        if (is_inner_stack(in_use)) {
            search_scan_stale(search, (address_range){stack.start, in_use.start});
        }
    } else if (seen && range_contains(stack, seen->stack_pointer - ARCH_RED_ZONE)) {
        in_use.start = seen->stack_pointer - ARCH_RED_ZONE;
        search_scan_stale(search, (address_range){stack.start, in_use.start});
        uintptr_t arguments = (uintptr_t)seen->arguments;
        search_scan_roots(search, (address_range){arguments, arguments + sizeof seen->arguments},
                          ROOT_STACK, name);
    }
    search_scan_roots(search, in_use, ROOT_STACK, name);
}

static void scan_threads(tenure_search *search) {
    const libc_thread *first = search->host->threads.items;
    const libc_thread *end = first + search->host->threads.count;
    for (const libc_thread *thread = first; thread < end; thread++) {
        if (thread->os_id) {
            search_scan_roots(search, thread->locals, ROOT_THREAD_LOCAL, name_of(search, thread));
            search_scan_roots(search, thread->module_locals, ROOT_THREAD_LOCAL,
                              name_of(search, thread));
        }
    }
    search_follow_credible(search);
    for (const libc_thread *thread = first; thread < end; thread++) {
        scan_stack(search, thread);
        search_scan_roots(search, thread->descriptor, ROOT_THREAD_LOCAL, name_of(search, thread));
    }
    for (const libc_thread *thread = first; thread < end; thread++) {
        exclude(search, thread->whole);
        exclude(search, stack_of(search->host, thread));
    }
}

void tenure_search_exclude_threads(tenure_search *search, const char *name_prefix) {
    for (size_t i = 0; name_prefix && i < search->host->threads.count; i++) {
        const libc_thread *thread = &search->host->threads.items[i];
        const seen_thread *seen = thread_snapshot_find(search->host->snapshot, thread->os_id);
        if (seen && after_prefix(seen->name, name_prefix)) {
            exclude(search, stack_of(search->host, thread));
        }
    }
}

void tenure_search_module_locals(tenure_search *search, const void *in_module,
                                 const void *own_local,
                                 void (*visit)(void *context, const void *start, size_t size),
                                 void *context) {
    address_range own = libc_own_module_locals(in_module, own_local);
    if (!own.start) {
        tenure_search_give_up(search, "the allocator's thread-local data was not found");
    }
    for (size_t i = 0; own.start && i < search->host->threads.count; i++) {
        const libc_thread *thread = &search->host->threads.items[i];
        if (thread->os_id) {
            uintptr_t distance = thread->descriptor.start - pthread_self();
            visit(context, (const void *)(own.start + distance), own.end - own.start);
        }
    }
}

void tenure_search_process(tenure_search *search, unsigned parts) {
    if (parts & TENURE_ROOTS_GLOBALS) {
        scan_globals(search);
    }
    if ((parts & TENURE_ROOTS_THREADS) && !search->host->knows_threads) {
        tenure_search_give_up(search, "glibc's list of threads could not be read");
    } else if (parts & TENURE_ROOTS_THREADS) {
        scan_threads(search);
    }
    tenure_search_follow(search);
    if (parts & TENURE_ROOTS_MAPPINGS) {
        search_scan_roots(search, (address_range){0, UINTPTR_MAX}, ROOT_MAPPING, 0);
        tenure_search_follow(search);
    }
}
