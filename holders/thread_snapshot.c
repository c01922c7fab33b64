#include "holders/thread_snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "holders/clone/scratch.h"

enum { MOST_BYTES = 4 << 20 };

static void read_thread_file(const char *thread, const char *name, char *text, size_t capacity) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%.12s/%s", thread, name);
    os_read_text(path, text, capacity);
    text[strcspn(text, "\n")] = '\0';
}

/* The line has the call's number, its arguments, the stack pointer and the instruction pointer. A
 * thread that is in no call has fewer fields, and runs as far as we are concerned. */
static void take_call(counted_thread *thread, char *line) {
    char *rest = line + strcspn(line, " ");
    for (size_t i = 0; i < sizeof thread->arguments / sizeof *thread->arguments; i++) {
        thread->arguments[i] = strtoull(rest, &rest, 16);
    }
    thread->stack_pointer = strtoull(rest, NULL, 16);
}

static void count_thread(void *context, const char *id) {
    thread_census *census = context;
    counted_thread thread = {.os_id = strtoul(id, NULL, 10)};
    if (thread.os_id == 0) {
        return;
    }
    read_thread_file(id, "comm", thread.name, sizeof thread.name);
    if (thread.os_id != (uintptr_t)census->own_id) {
        char line[256];
        read_thread_file(id, "syscall", line, sizeof line);
        take_call(&thread, line);
    }
    arena_array_append(&census->threads, &thread);
}

void census_take(thread_census *census) {
    census->memory = (arena){.limit = MOST_BYTES};
    census->threads = ARENA_ARRAY(&census->memory, counted_thread);
    os_list_folder("/proc/self/task", count_thread, census);
    arena_array_sort(&census->threads, starts_before);
}

void census_free(thread_census *census) {
    arena_clear(&census->memory);
}

const counted_thread *census_find(const thread_census *census, int os_id) {
    const counted_thread *threads = census->threads.items;
    size_t count = count_up_to(threads, census->threads.count, sizeof *threads, (uintptr_t)os_id);
    return count > 0 && threads[count - 1].os_id == (uintptr_t)os_id ? &threads[count - 1] : NULL;
}
