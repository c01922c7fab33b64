#include "platform/code_object.h"

#include <string.h>
#include <sys/auxv.h>

#include "base/hash.h"

static void find_segments(code_object *object) {
    if (object->loader_name[0] == '\0') {
        object->segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
        object->segment_count = getauxval(AT_PHNUM);
        return;
    }
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) <= ARCH_MIN_PAGE_SIZE) {
        object->segments = (const Elf64_Phdr *)(object->start + header->e_phoff);
        object->segment_count = header->e_phnum;
    }
}

static void read_segments(code_object *object) {
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        uintptr_t start = object->bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME) {
            object->eh_frame_header = (const uint8_t *)start;
        } else if (segment->p_type == PT_NOTE && !object->build.bytes &&
                   code_object_can_read(object, start, segment->p_filesz)) {
            object->build = elf_find_build_id((const uint8_t *)start, segment);
        }
    }
}

/* The loader reuses both the address and the link_map, so only the contents can tell. */
static uint64_t tag_of(const code_object *object) {
    if (object->build.bytes) {
        return XXH3_64bits_withSeed(object->build.bytes, object->build.size, object->start);
    }
    uint64_t layout =
        XXH64(object->segments, object->segment_count * sizeof(Elf64_Phdr), object->start);
    return XXH64(object->loader_name, strlen(object->loader_name), layout);
}

bool code_object_find(uintptr_t address, code_object *object) {
    loaded_module found = libc_module_at((const void *)address);
    if (!found.link_map) {
        *object = (code_object){0};
        return false;
    }
    *object = (code_object){
        .start = found.range.start,
        .end = found.range.end,
        .bias = found.link_map->l_addr,
        .loader_name = found.link_map->l_name,
    };
    find_segments(object);
    read_segments(object);
    object->tag = tag_of(object);
    return true;
}

bool code_object_can_read(const code_object *object, uintptr_t address, size_t size) {
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        uintptr_t offset = address - (object->bias + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset) {
            return true;
        }
    }
    return false;
}
