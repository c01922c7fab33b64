/* The types that a chunk declares. Each is matched by name with tenure's schema, if it is in it. */
#pragma once

#include "base/offline/memory.h"
#include "decoder/cursor.h"
#include "format/schema.h"

/* An annotation that gives a field's unit, such as jdk.jfr.Timespan("TICKS"). */
typedef struct declared_unit {
    type_id kind; /* 0 if there is none */
    const char *value;
} declared_unit;

typedef struct declared_field {
    const char *name;
    const struct declared_type *type;
    bool is_key, is_array;
    declared_unit unit;
    int member; /* in the schema's record, or NO_MEMBER */
} declared_field;

typedef struct declared_type {
    uint64_t id;
    const char *name;
    type_id known_as; /* 0 if the schema lacks it */
    bool is_simple;
    declared_field *fields;
    size_t field_count;
} declared_type;

typedef struct metadata {
    LIST(declared_type) types; /* by id */
    const declared_type *known[TYPE_ID_LIMIT];
    owned_memory owned;
    bool is_cached; /* and so freed with the cache */
} metadata;

/* A recording's chunks repeat their metadata, which is most of the work in a small one. All zero is
 * empty. */
typedef LIST(struct cached_metadata) metadata_cache;

/* `in` is at the metadata event's first field. Free the result even if this fails, and before the
 * cache. */
bool metadata_read(metadata *result, cursor in, metadata_cache *cache);
void metadata_free(metadata *types);
void metadata_cache_free(metadata_cache *cache);

const declared_type *metadata_find(const metadata *types, uint64_t id);

static inline bool is_primitive(const declared_type *type) {
    return type->known_as >= TYPE_BOOLEAN && type->known_as <= TYPE_STRING;
}
