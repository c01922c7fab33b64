#include "checkpoint/generated_names.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "platform/call_instruction.h"
#include "platform/os.h"

enum { LONGEST_NAMES = 3 * LONGEST_PERF_MAP_LINE };

/* A map whose lines all cover everything must not keep a checkpoint busy. */
enum { MAX_MATCHES = 1 << 21 };

typedef struct map_reading {
    arena_array *functions;
    size_t matches;
    bool has_failed;
} map_reading;

static bool has_line(const char *lines, const char *line) {
    size_t length = strcspn(line, "\n");
    for (const char *at = lines; at; at = strchr(at, '\n'), at += at != NULL) {
        if (strcspn(at, "\n") == length && memcmp(at, line, length) == 0) {
            return true;
        }
    }
    return false;
}

static void set_found(map_reading *reading, generated_function *function, const char *name) {
    char *copy = arena_copy_string(reading->functions->memory, name);
    arena_free_string(reading->functions->memory, function->found);
    function->found = copy;
    reading->has_failed |= !copy;
}

/* The point's samples may be of either function. */
static void set_found_either(map_reading *reading, generated_function *function, const char *first,
                             const char *second) {
    char both[LONGEST_NAMES];
    snprintf(both, sizeof both, "%s\n%s", first, second);
    set_found(reading, function, both);
    function->is_reused = true;
}

static void take_match(map_reading *reading, generated_function *function,
                       const perf_map_line *line) {
    code_point *point = function->point;
    bool is_late = line->end > point->first_map_size;
    if (!is_late || !function->found) {
        function->is_found_late = is_late;
        set_found(reading, function, line->name);
    } else if (!has_line(function->found, line->name)) {
        point->is_retired = true; /* first, so that no more samples join those that count below */
        uint32_t last_size = point->last_map_size;
        if (line->end <= last_size || last_size == 0) {
            set_found_either(reading, function, function->found, line->name);
        }
    }
}

static void take_line(void *context, const perf_map_line *line) {
    map_reading *reading = context;
    generated_function *all = reading->functions->items;
    size_t count = reading->functions->count;
    size_t at = line->code.start ? count_up_to(all, count, sizeof *all, line->code.start - 1) : 0;
    for (; at < count && all[at].address < line->code.end && !reading->has_failed; at++) {
        take_match(reading, &all[at], line);
        reading->has_failed |= ++reading->matches == MAX_MATCHES;
    }
}

/* A line from after the sample may be of code that has replaced the sample's. Such code will hardly
 * have a call in the same place. The JVM's interpreter calls by a jump, but is never replaced. */
static bool may_be_same_code(const generated_function *function) {
    uintptr_t before = 0;
    return strcmp(function->found, "Interpreter") == 0 ||
           !os_read_word((const void *)(function->address + 1 - sizeof before), &before) ||
           ends_with_call(ARCH_ELF_MACHINE, before);
}

/* A name stays even if the map is written anew without it, since it was right when it was written.
 */
static void settle(map_reading *reading, generated_function *function) {
    char *known = *function->name;
    if (!function->found) {
        return;
    }
    bool is_renamed = known && !has_line(function->found, known);
    bool is_gone =
        (is_renamed || (!known && function->is_found_late)) && !may_be_same_code(function);
    if (is_renamed || is_gone) {
        function->point->is_retired = true;
    }
    if (is_renamed && !is_gone) {
        set_found_either(reading, function, known, function->found);
    }
    if (!is_gone && function->found && (!known || function->is_reused)) {
        arena_free_string(reading->functions->memory, known);
        *function->name = function->found;
        function->found = NULL;
    }
}

static bool is_before(const void *a, const void *b) {
    return ((const generated_function *)a)->address < ((const generated_function *)b)->address;
}

static void read_map(generated_names *names, const perf_map *map, arena_array *functions) {
    arena_array_sort(functions, is_before);
    map_reading reading = {.functions = functions};
    bool is_whole = perf_map_read(map, take_line, &reading) && !reading.has_failed;
    for (size_t i = 0; i < functions->count; i++) {
        generated_function *each = arena_array_at(functions, i);
        if (is_whole) {
            settle(&reading, each);
        }
        arena_free_string(functions->memory, each->found);
    }
    *names = is_whole ? (generated_names){map->size, map->written_ns, NULL}
                      : (generated_names){.problem = "could not be read to its end"};
}

/* Without the map, nothing would show that an address has been reused. */
static void retire_named(arena_array *functions) {
    for (size_t i = 0; i < functions->count; i++) {
        generated_function *each = arena_array_at(functions, i);
        if (*each->name) {
            each->point->is_retired = true;
        }
    }
}

void generated_names_update(generated_names *names, arena_array *functions) {
    if (functions->count == 0) {
        return;
    }
    perf_map map = perf_map_open();
    if (map.file < 0) {
        *names = (generated_names){.problem = map.problem};
        retire_named(functions);
        return;
    }
    bool has_news = map.size != names->map_size || map.written_ns != names->map_written_ns;
    for (size_t i = 0; i < functions->count; i++) {
        has_news |= ((const generated_function *)arena_array_at(functions, i))->is_new;
    }
    if (has_news) {
        read_map(names, &map, functions);
    }
    os_close(map.file);
}
