/* A program or library as the loader has mapped it. Finding one takes no lock. */
#pragma once

#include "platform/elf_file.h"
#include "platform/libc.h"
#include "platform/os.h"

typedef struct code_object {
    uintptr_t start, end;
    uintptr_t bias; /* address in memory minus address in the file */
    const uint8_t *eh_frame_header;
    const Elf64_Phdr *segments;
    size_t segment_count;
    const char *loader_name; /* empty for the program */
    build_id build;
    uint64_t tag; /* differs between objects that were loaded at one address in turn */
} code_object;

/* The result points into the object, so `address` must be one that cannot be unloaded meanwhile,
 * such as a return address on this thread's stack. */
bool code_object_find(uintptr_t address, code_object *object);

static inline bool code_object_contains(const code_object *object, uintptr_t address) {
    return address - object->start < object->end - object->start;
}

bool code_object_can_read(const code_object *object, uintptr_t address, size_t size);
