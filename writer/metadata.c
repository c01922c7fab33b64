#include "writer/metadata.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "writer/encode.h"

enum { MAX_STRINGS = 512, MAX_TREE_SIZE = MAX_RECORD_SIZE / 2 };

/* A tree of elements, whose names and attributes are indexes into a table of strings. */
typedef struct element_tree {
    const char *strings[MAX_STRINGS];
    unsigned string_count;
    char type_numbers[TYPE_ID_LIMIT][4];
    uint8_t bytes[MAX_TREE_SIZE];
    uint8_t *end;
} element_tree;

/* An attribute with a NULL value is left out. */
typedef struct attribute {
    const char *key, *value;
} attribute;

static void put_string(element_tree *tree, const char *text) {
    unsigned index = 0;
    while (index < tree->string_count && strcmp(tree->strings[index], text) != 0) {
        index++;
    }
    if (index == tree->string_count) {
        tree->strings[tree->string_count++] = text;
    }
    tree->end = encode_varint(tree->end, index);
}

/* The element's children must follow. */
static void put_element(element_tree *tree, const char *name, unsigned child_count,
                        const attribute *attributes) {
    put_string(tree, name);
    uint8_t *count = tree->end++;
    for (*count = 0; attributes->key; attributes++) {
        if (attributes->value) {
            put_string(tree, attributes->key);
            put_string(tree, attributes->value);
            ++*count;
        }
    }
    tree->end = encode_varint(tree->end, child_count);
}

#define ATTRIBUTES(...) ((const attribute[]){__VA_ARGS__, {NULL, NULL}})

static void put_annotation(element_tree *tree, type_id type) {
    put_element(
        tree, "annotation", 0,
        ATTRIBUTES({"class", tree->type_numbers[type]}, {"value", chunk_schema[type].unit_value}));
}

static void put_field(element_tree *tree, const field_schema *field) {
    put_element(tree, "field", field->unit != 0,
                ATTRIBUTES({"name", field->name}, {"class", tree->type_numbers[field->type]},
                           {"constantPool", field->form == FIELD_KEY ? "true" : NULL},
                           {"dimension", field->form == FIELD_ARRAY ? "1" : NULL}));
    if (field->unit) {
        put_annotation(tree, field->unit);
    }
}

static void put_class(element_tree *tree, type_id id) {
    const type_schema *type = &chunk_schema[id];
    unsigned field_count = 0;
    while (type->fields[field_count].name) {
        field_count++;
    }
    put_element(tree, "class", field_count + type->is_unit,
                ATTRIBUTES({"name", type->name}, {"id", tree->type_numbers[id]},
                           {"superType", type->super_type},
                           {"simpleType", type->is_simple ? "true" : NULL}));
    for (unsigned i = 0; i < field_count; i++) {
        put_field(tree, &type->fields[i]);
    }
    if (type->is_unit) {
        put_annotation(tree, TYPE_CONTENT_TYPE);
    }
}

uint8_t *encode_metadata(uint8_t *out) {
    static const attribute none[] = {{NULL, NULL}};
    element_tree tree = {0};
    tree.end = tree.bytes;
    for (type_id id = FIRST_TYPE_ID; id < TYPE_ID_LIMIT; id++) {
        snprintf(tree.type_numbers[id], sizeof tree.type_numbers[id], "%u", (uint8_t)id);
    }
    put_element(&tree, "root", 2, none);
    put_element(&tree, "metadata", TYPE_ID_LIMIT - FIRST_TYPE_ID, none);
    for (type_id id = FIRST_TYPE_ID; id < TYPE_ID_LIMIT; id++) {
        put_class(&tree, id);
    }
    put_element(&tree, "region", 0, ATTRIBUTES({"locale", "en_US"}, {"gmtOffset", "0"}));
    size_t tree_size = (size_t)(tree.end - tree.bytes);

    out = encode_varint(out, 0);                               /* start time */
    out = encode_varint(out, 0);                               /* duration */
    out = encode_varint(out, XXH32(tree.bytes, tree_size, 0)); /* jfr rereads when this changes */
    out = encode_varint(out, tree.string_count);
    for (unsigned i = 0; i < tree.string_count; i++) {
        out = encode_string(out, tree.strings[i]);
    }
    return mempcpy(out, tree.bytes, tree_size);
}
