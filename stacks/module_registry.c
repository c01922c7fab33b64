#include "stacks/module_registry.h"

#include <string.h>
#include <sys/auxv.h>

#include "platform/lock.h"
#include "platform/os.h"

static char *copy_path(arena *memory, const module_origin *origin, const char *loader_name) {
    char *scratch = arena_allocate(memory, OS_PATH_MAX); /* too big for the host's stack */
    if (!scratch) {
        return NULL;
    }
    module_file_path(origin, loader_name, scratch);
    char *path = arena_copy_string(memory, scratch);
    arena_free(memory, scratch, OS_PATH_MAX);
    return path;
}

static const uint32_t *choose_fingerprint(const code_object *object) {
    const void *size_of_file = (const char *)object->start + offsetof(Elf64_Ehdr, e_shoff);
    return object->build.bytes ? (const void *)object->build.bytes : size_of_file;
}

static module *find(module_registry *registry, uint64_t tag) {
    assert(lock_is_held(LOCK_SAMPLER));
    module *noted = NULL;
    HASH_FIND(hh, registry->loaded, &tag, sizeof tag, noted);
    return noted;
}

/* Takes over `path`. */
static module *add(module_registry *registry, uint64_t tag, char *path, bool is_source) {
    arena *memory = registry->memory;
    module *added = path ? arena_allocate(memory, sizeof *added) : NULL;
    if (!added) {
        arena_free_string(memory, path);
        return NULL;
    }
    added->id = (registry->last_id += 2) + is_source;
    added->path = path;
    added->identity.tag = tag;
    HASH_ADD(hh, registry->loaded, identity.tag, sizeof tag, added);
    if (!HASH_WAS_ADDED(added)) {
        module_registry_free(registry, added);
        return NULL;
    }
    return added;
}

__attribute__((no_sanitize_address)) module_identity module_identify(const code_object *object) {
    module_identity identity = {.tag = object->tag,
                                .start = object->start,
                                .bias = object->bias,
                                .fingerprint = choose_fingerprint(object),
                                .origin = module_origin_of(object)};
    identity.fingerprint_value = *identity.fingerprint;
    if (object->build.bytes) {
        identity.build_id_size = object->build.size;
        memcpy(identity.build_id_bytes, object->build.bytes, object->build.size);
    }
    return identity;
}

uint32_t module_registry_note_identified(module_registry *registry, const module_identity *identity,
                                         const char *loader_name) {
    module *noted = find(registry, identity->tag);
    if (!noted &&
        (noted = add(registry, identity->tag,
                     copy_path(registry->memory, &identity->origin, loader_name), false))) {
        noted->identity = *identity;
    }
    return noted ? noted->id : 0;
}

__attribute__((noinline)) static uint32_t note_new(module_registry *registry,
                                                   const code_object *object) {
    module_identity identity = module_identify(object);
    return module_registry_note_identified(registry, &identity, object->loader_name);
}

uint32_t module_registry_note(module_registry *registry, const code_object *object) {
    const module *noted = find(registry, object->tag);
    return noted ? noted->id : note_new(registry, object);
}

static uint64_t source_tag(uint16_t heap_id, const char *file) {
    return XXH3_64bits_withSeed(file, strlen(file), heap_id);
}

uint32_t module_registry_note_source(module_registry *registry, uint16_t heap_id, const char *file,
                                     int64_t now_ns) {
    uint64_t tag = source_tag(heap_id, file);
    module *noted = find(registry, tag);
    if (!noted && arena_has_room(registry->memory)) {
        noted = add(registry, tag, arena_copy_string(registry->memory, file), true);
    }
    if (!noted) {
        return 0;
    }
    noted->used_at_ns = now_ns;
    return noted->id;
}

void module_registry_unload_source(module_registry *registry, uint16_t heap_id, const char *file) {
    module *noted = find(registry, source_tag(heap_id, file));
    if (noted) {
        noted->was_unloaded = true;
        noted->identity.tag = ~noted->identity.tag; /* hidden from look-ups, in the same bucket */
    }
}

void module_registry_pin(module_registry *registry) {
    const uintptr_t addresses[PINNED_MODULES] = {
        [PINNED_PROGRAM] = getauxval(AT_ENTRY),
        [PINNED_LIBC] = (uintptr_t)libc_own_address(),
        [PINNED_TENURE] = (uintptr_t)module_registry_pin,
    };
    for (int i = 0; i < PINNED_MODULES; i++) {
        located_code *code = &registry->pinned[i];
        if (code_object_find(addresses[i], &code->object)) {
            code->module_id = module_registry_note(registry, &code->object);
        }
    }
}

const located_code *module_registry_pinned_at(const module_registry *registry, uintptr_t address) {
    for (const located_code *code = registry->pinned; code < registry->pinned + PINNED_MODULES;
         code++) {
        if (code->module_id && code_object_contains(&code->object, address)) {
            return code;
        }
    }
    return NULL;
}

bool module_is_loaded(const module *noted) {
    if (is_source_module(noted->id)) {
        return !noted->was_unloaded;
    }
    const module_identity *identity = &noted->identity;
    return identity->origin.is_program ||
           (module_range_at((const void *)identity->start).start == identity->start &&
            os_word_equals(identity->fingerprint, identity->fingerprint_value));
}

void module_registry_remove(module_registry *registry, module *noted) {
    assert(lock_is_held(LOCK_SAMPLER));
    arena *memory = registry->memory;
    HASH_DEL(registry->loaded, noted);
}

void module_registry_free(module_registry *registry, module *removed) {
    assert(lock_is_held(LOCK_SAMPLER));
    arena_free_string(registry->memory, removed->path);
    arena_free(registry->memory, removed, sizeof *removed);
}
