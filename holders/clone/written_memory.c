#include "holders/clone/written_memory.h"

#include <stdlib.h>
#include <string.h>

#include "platform/os.h"
#include "platform/process.h"
#include "platform/text_file.h"

/* The list does not grow, since a mapping that moved would be listed where it no longer is. */
enum { MAX_MAPPINGS = 1 << 20 };

/* A larger one is a database, and would take too long. */
enum { LARGEST_SHARED_FILE = 256 << 20 };

typedef struct listing {
    written_memory *memory;
    written_mapping mapping;
    bool is_readable, can_be_scanned_if_shared, is_written, is_full;
} listing;

static bool is_shared_memory(const char *line) {
    const char *path = strchr(line, '/');
    return !path || after_prefix(path, "/dev/zero") || after_prefix(path, "/dev/shm/") ||
           after_prefix(path, "/memfd:") || after_prefix(path, "/SYSV");
}

static void begin_mapping(listing *list, const char *line) {
    char *rest = NULL;
    list->mapping = (written_mapping){.range.start = strtoull(line, &rest, 16)};
    list->mapping.range.end = strtoull(rest + 1, &rest, 16);
    const char *access = rest + 1;
    list->is_readable = access[0] == 'r';
    list->is_written = false;
    list->can_be_scanned_if_shared =
        is_shared_memory(line) ||
        list->mapping.range.end - list->mapping.range.start <= LARGEST_SHARED_FILE;
}

static void end_mapping(listing *list, const char *flags) {
    address_range range = list->mapping.range;
    if (strstr(flags, " io") || strstr(flags, " pf")) {
        return; /* a device */
    }
    /* A clone maps shared pages only once it touches them, so their counts say nothing. */
    list->is_written |= list->can_be_scanned_if_shared && strstr(flags, " sh");
    /* What the kernel may drop at any time holds nothing. glibc 2.41 keeps getrandom's state so. */
    list->memory->has_wiped_parts |= strstr(flags, " wf") && !strstr(flags, " dp");
    if (!list->is_readable && os_make_readable(range.start, range.end - range.start) != 0) {
        return;
    }
    list->is_full |= list->memory->count == MAX_MAPPINGS;
    if (list->is_written && !list->is_full) {
        list->memory->items[list->memory->count++] = list->mapping;
    }
}

static void take_line(void *context, const char *line) {
    listing *list = context;
    const char *value = NULL;
    if (line[0] < 'A' || line[0] > 'Z') {
        begin_mapping(list, line);
    } else if ((value = after_prefix(line, "Anonymous:")) ||
               (value = after_prefix(line, "Shared_Hugetlb:")) ||
               (value = after_prefix(line, "Private_Hugetlb:"))) {
        list->is_written |= strtoull(value, NULL, 10) > 0;
    } else if ((value = after_prefix(line, "Swap:"))) {
        list->mapping.is_swapped = strtoull(value, NULL, 10) > 0;
        list->is_written |= list->mapping.is_swapped;
    } else if ((value = after_prefix(line, "VmFlags:"))) {
        end_mapping(list, value);
    }
}

bool written_memory_read(written_memory *memory) {
    *memory = (written_memory){.items = scratch_map(MAX_MAPPINGS * sizeof *memory->items)};
    listing list = {.memory = memory};
    return read_lines("/proc/self/smaps", take_line, &list) == 0 && memory->count > 0 &&
           !list.is_full;
}

static void visit_resident(address_range range, range_visitor *visit, void *context) {
    enum { BATCH = 4096 };
    uint8_t residence[BATCH];
    size_t page_size = os_page_size();
    uintptr_t run_start = range.start;
    for (uintptr_t page = range.start - range.start % page_size, i = 0; page < range.end;
         page += page_size, i = (i + 1) % BATCH) {
        size_t left = range.end - page;
        if (i == 0 &&
            process_own_resident_pages(page, left < BATCH * page_size ? left : BATCH * page_size,
                                       residence) != 0) {
            memset(residence, 1, sizeof residence);
        }
        if (!(residence[i] & 1)) {
            if (run_start < page) {
                visit(context, (address_range){run_start, page});
            }
            run_start = page + page_size;
        }
    }
    if (run_start < range.end) {
        visit(context, (address_range){run_start, range.end});
    }
}

void written_memory_visit(const written_memory *memory, address_range range, range_visitor *visit,
                          void *context) {
    size_t first = SCRATCH_COUNT_UP_TO(*memory, range.start);
    for (size_t i = first ? first - 1 : 0; i < memory->count; i++) {
        address_range part = memory->items[i].range;
        if (part.start >= range.end) {
            return;
        }
        part.start = part.start > range.start ? part.start : range.start;
        part.end = part.end < range.end ? part.end : range.end;
        if (part.start < part.end && memory->items[i].is_swapped) {
            visit(context, part);
        } else if (part.start < part.end) {
            visit_resident(part, visit, context);
        }
    }
}
