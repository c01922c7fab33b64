/* The loaded modules that stacks have passed through. A module that is loaded again, or another
 * one at the same address, gets a new id: the id is the generation. */
#pragma once

#include "base/arena_hash.h"
#include "platform/module_file.h"
#include "stacks/code_points.h"

/* A source file of a language counts as a module too. Those have the odd ids. */
static inline bool is_source_module(uint32_t module_id) {
    return module_id % 2 != 0;
}

typedef struct module_identity {
    uint64_t tag;
    uintptr_t start, bias;
    const uint32_t *fingerprint; /* a mapped word that another module would not have */
    uint32_t fingerprint_value;
    module_origin origin;
    uint8_t build_id_bytes[BUILD_ID_MAX];
    size_t build_id_size;
} module_identity;

module_identity module_identify(const code_object *object);

static inline build_id build_id_of(const module_identity *identity) {
    return (build_id){identity->build_id_bytes, identity->build_id_size};
}

typedef struct module {
    uint32_t id;
    bool was_unloaded; /* for a source file, like the next */
    int64_t used_at_ns;
    char *path;
    module_identity identity; /* a source file has only a tag */
    UT_hash_handle hh;
} module;

/* Nearly every stack passes through these, and they are never unloaded, so a walk need not ask the
 * loader about them. */
enum { PINNED_PROGRAM, PINNED_LIBC, PINNED_TENURE, PINNED_MODULES };

typedef struct located_code {
    code_object object;
    uint32_t module_id; /* 0 if it has not been noted */
} located_code;

typedef struct module_registry {
    arena *memory;
    located_code pinned[PINNED_MODULES];
    module *loaded; /* by tag */
    uint32_t last_id;
    code_points generated; /* the code that is in no module */
} module_registry;

void module_registry_pin(module_registry *registry);

/* NULL if the address is in none of them. */
const located_code *module_registry_pinned_at(const module_registry *registry, uintptr_t address);

/* Returns the module's id, or 0 if there is no memory for it. */
uint32_t module_registry_note(module_registry *registry, const code_object *object);

/* The same for one that may have been unloaded since it was identified. */
uint32_t module_registry_note_identified(module_registry *registry, const module_identity *identity,
                                         const char *loader_name);

/* The same for a source file of one heap's language. */
uint32_t module_registry_note_source(module_registry *registry, uint16_t heap_id, const char *file,
                                     int64_t now_ns);
void module_registry_unload_source(module_registry *registry, uint16_t heap_id, const char *file);

/* Safe while other threads unload. */
bool module_is_loaded(const module *noted);

/* Takes a module out of the registry. It stays readable until it is freed. */
void module_registry_remove(module_registry *registry, module *noted);
void module_registry_free(module_registry *registry, module *removed);
