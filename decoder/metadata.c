#include "decoder/metadata.h"

#include <string.h>

#include "decoder/tagged_string.h"

enum { MAX_ELEMENT_DEPTH = 8, MAX_METADATA_SIZE = 4 << 20, MAX_CACHED = 4 };

typedef struct cached_metadata {
    const void *bytes; /* from the table of strings on */
    size_t size;
    metadata types;
} cached_metadata;

/* The event holds a tree of elements, like XML's. These are the attributes that matter here. */
typedef struct element {
    const char *tag;
    const char *name, *id, *class_id, *value;
    bool is_simple, is_key, is_array;
    struct element *children;
    size_t child_count;
} element;

typedef struct tree_reader {
    cursor in;
    const char **strings;
    size_t string_count;
    size_t elements_left; /* that the bytes could still hold */
    owned_memory *owned;
} tree_reader;

static const char *next_string(tree_reader *tree) {
    uint64_t index = cursor_varint(&tree->in);
    if (index >= tree->string_count) {
        cursor_fail(&tree->in);
        return "";
    }
    return tree->strings[index];
}

static void set_attribute(element *target, const char *key, const char *value) {
    if (strcmp(key, "name") == 0) {
        target->name = value;
    } else if (strcmp(key, "id") == 0) {
        target->id = value;
    } else if (strcmp(key, "class") == 0) {
        target->class_id = value;
    } else if (strcmp(key, "value") == 0) {
        target->value = value;
    }
    target->is_simple |= strcmp(key, "simpleType") == 0;
    target->is_key |= strcmp(key, "constantPool") == 0;
    target->is_array |= strcmp(key, "dimension") == 0;
}

static void read_element(tree_reader *tree, element *target, int depth) {
    *target =
        (element){.tag = next_string(tree), .name = "", .id = "", .class_id = "", .value = ""};
    for (size_t left = cursor_count(&tree->in); left > 0; left--) {
        const char *key = next_string(tree);
        set_attribute(target, key, next_string(tree));
    }
    size_t count = cursor_count(&tree->in);
    if (count > 0 && (depth == MAX_ELEMENT_DEPTH || count > tree->elements_left)) {
        cursor_fail(&tree->in);
    } else if (count > 0) {
        tree->elements_left -= count;
        target->children = own(tree->owned, allocate(count, sizeof(element)));
        for (; target->child_count < count && !tree->in.failed; target->child_count++) {
            read_element(tree, &target->children[target->child_count], depth + 1);
        }
    }
}

static bool read_tree(cursor in, owned_memory *owned, element *root) {
    size_t count = cursor_count(&in);
    const char **strings = own(owned, allocate(count, sizeof *strings));
    for (size_t i = 0; i < count; i++) {
        char *text = read_string(&in);
        strings[i] = text ? own(owned, text) : "";
    }
    tree_reader tree = {in, strings, count, in.left / 3, owned};
    read_element(&tree, root, 0);
    return !tree.in.failed;
}

static bool has_tag(const element *each, const char *tag) {
    return strcmp(each->tag, tag) == 0;
}

static int compare_ids(const void *a, const void *b) {
    return ORDER(((const declared_type *)a)->id, ((const declared_type *)b)->id);
}

const declared_type *metadata_find(const metadata *types, uint64_t id) {
    return types->types.count ? bsearch(&(declared_type){.id = id}, types->types.items,
                                        types->types.count, sizeof(declared_type), compare_ids)
                              : NULL;
}

static const declared_type *find_by_text(const metadata *types, const char *id) {
    return metadata_find(types, strtoull(id, NULL, 10));
}

static type_id schema_id_of(const char *name) {
    for (type_id id = FIRST_TYPE_ID; id < TYPE_ID_LIMIT; id++) {
        if (strcmp(chunk_schema[id].name, name) == 0) {
            return id;
        }
    }
    return 0;
}

static int member_of(const declared_type *owner, const declared_field *field) {
    const field_schema *wanted = owner->known_as ? chunk_schema[owner->known_as].fields : NULL;
    for (; wanted && wanted->name; wanted++) {
        if (strcmp(wanted->name, field->name) == 0 && wanted->type == field->type->known_as &&
            field->is_key == (wanted->form == FIELD_KEY) && !field->is_array) {
            return wanted->member;
        }
    }
    return NO_MEMBER;
}

static bool add_field(const metadata *types, declared_type *owner, const element *source) {
    declared_field field = {.name = source->name,
                            .type = find_by_text(types, source->class_id),
                            .is_key = source->is_key,
                            .is_array = source->is_array};
    if (!field.type) {
        return false;
    }
    for (size_t i = 0; i < source->child_count; i++) {
        const declared_type *annotation = find_by_text(types, source->children[i].class_id);
        if (annotation && chunk_schema[annotation->known_as].is_unit) {
            field.unit = (declared_unit){annotation->known_as, source->children[i].value};
        }
    }
    field.member = member_of(owner, &field);
    owner->fields[owner->field_count++] = field;
    return true;
}

/* Two passes, since a field may be of a class that is declared later. */
static bool declare_types(metadata *types, const element *classes) {
    const element *end = classes->children + classes->child_count;
    for (const element *each = classes->children; each < end; each++) {
        APPEND(types->types) = (declared_type){.id = strtoull(each->id, NULL, 10),
                                               .name = each->name,
                                               .known_as = schema_id_of(each->name),
                                               .is_simple = each->is_simple};
    }
    SORT(types->types, compare_ids);
    for (const element *each = classes->children; each < end; each++) {
        declared_type *type = (declared_type *)find_by_text(types, each->id);
        if (!type || type->fields) {
            return false; /* two classes have one id */
        }
        type->fields = own(&types->owned, allocate(each->child_count, sizeof(declared_field)));
        types->known[type->known_as] = type;
        for (size_t i = 0; i < each->child_count; i++) {
            if (has_tag(&each->children[i], "field") &&
                !add_field(types, type, &each->children[i])) {
                return false;
            }
        }
    }
    return true;
}

static bool read_types(metadata *result, cursor in) {
    element root;
    *result = (metadata){0};
    if (in.left > MAX_METADATA_SIZE || !read_tree(in, &result->owned, &root)) {
        return false;
    }
    for (size_t i = 0; i < root.child_count; i++) {
        if (has_tag(&root.children[i], "metadata") && root.children[i].child_count > 0) {
            return declare_types(result, &root.children[i]);
        }
    }
    return false;
}

bool metadata_read(metadata *result, cursor in, metadata_cache *cache) {
    cursor_varint(&in); /* start time */
    cursor_varint(&in); /* duration */
    cursor_varint(&in); /* id */
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->items[i].size == in.left &&
            memcmp(cache->items[i].bytes, in.next, in.left) == 0) {
            *result = cache->items[i].types;
            result->is_cached = true;
            return true;
        }
    }
    if (!read_types(result, in)) {
        return false;
    }
    if (cache->count < MAX_CACHED) {
        const void *bytes = memcpy(own(&result->owned, allocate(in.left, 1)), in.next, in.left);
        APPEND(*cache) = (cached_metadata){bytes, in.left, *result};
        result->is_cached = true;
    }
    return true;
}

void metadata_free(metadata *types) {
    if (!types->is_cached) {
        free(types->types.items);
        free_owned(&types->owned);
    }
}

void metadata_cache_free(metadata_cache *cache) {
    for (size_t i = 0; i < cache->count; i++) {
        metadata_free(&cache->items[i].types);
    }
    free(cache->items);
}
