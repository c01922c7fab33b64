#include "holders/thread_snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "holders/clone/scratch.h"

enum { MAX_BYTES = 4 << 20 };

static void read_thread_file(const char *thread, const char *name, char *text, size_t capacity) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%.12s/%s", thread, name);
    os_read_text(path, text, capacity);
    text[strcspn(text, "\n")] = '\0';
}

/* The line has the call's number, its arguments, the stack pointer and the instruction pointer. A
 * thread that is in no call has fewer fields, and runs as far as we are concerned. */
static void take_call(seen_thread *thread, char *line) {
    char *rest = line + strcspn(line, " ");
    for (size_t i = 0; i < sizeof thread->arguments / sizeof *thread->arguments; i++) {
        thread->arguments[i] = strtoull(rest, &rest, 16);
    }
    thread->stack_pointer = strtoull(rest, NULL, 16);
}

static void add_thread(void *context, const char *id) {
    thread_snapshot *snapshot = context;
    seen_thread thread = {.os_id = strtoul(id, NULL, 10)};
    if (thread.os_id == 0) {
        return;
    }
    read_thread_file(id, "comm", thread.name, sizeof thread.name);
    if (thread.os_id != (uintptr_t)snapshot->own_id) {
        char line[256];
        read_thread_file(id, "syscall", line, sizeof line);
        take_call(&thread, line);
    }
    arena_array_append(&snapshot->threads, &thread);
}

void thread_snapshot_take(thread_snapshot *snapshot) {
    snapshot->memory = (arena){.limit = MAX_BYTES};
    snapshot->threads = ARENA_ARRAY(&snapshot->memory, seen_thread);
    os_list_folder("/proc/self/task", add_thread, snapshot);
    arena_array_sort(&snapshot->threads, starts_before);
}

void thread_snapshot_free(thread_snapshot *snapshot) {
    arena_clear(&snapshot->memory);
}

const seen_thread *thread_snapshot_find(const thread_snapshot *snapshot, int os_id) {
    const seen_thread *threads = snapshot->threads.items;
    size_t count = count_up_to(threads, snapshot->threads.count, sizeof *threads, (uintptr_t)os_id);
    return count > 0 && threads[count - 1].os_id == (uintptr_t)os_id ? &threads[count - 1] : NULL;
}
