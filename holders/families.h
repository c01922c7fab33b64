/* Sorts objects into families, such as the nodes of one tree or the values of one table, and judges
 * a pointer by its holder's family: a real field is set in many of them, a stale word in few. */
#pragma once

#include "holders/clone/scratch.h"

/* The order in which pointers are followed. */
enum { DOUBT_NONE = 0, DOUBT_SUSPECT = 40, DOUBT_UTMOST = 64, DOUBT_LEVELS };

typedef struct object_kind {
    size_t size;
    const char *type; /* or NULL */
} object_kind;

typedef struct found_pointer {
    uint32_t family, field; /* the holder's; a field is as in a chain_link */
    size_t holder_size;
    object_kind target;
    bool is_link;        /* from one node of a list or a tree to another */
    bool is_unconfirmed; /* a link in a new field, to a node that lacks the same one */
    bool is_exact;       /* a runtime has listed it */
} found_pointer;

typedef struct family {
    uint32_t members, scanned;
    uint32_t parent, merged_into; /* or 0 */
    size_t size;                  /* of each member that the parent holds; 0 if they differ */
    uint8_t depth;
    bool has_stale_buffers;
} family;

/* The family 0 is for objects that have none, once there are too many. */
typedef struct family_table {
    family *items;
    uint32_t count;
    number_map numbers;
    uint32_t *pointer_counts; /* by a hash of the family and the field */
} family_table;

family_table family_table_make(void);

/* Each adds an object to its family, and returns that. `origin` stands for a root's variable. */
uint32_t family_add_rooted(family_table *table, uint32_t origin, size_t variable_size,
                           object_kind kind, bool has_stale_buffers);
uint32_t family_add_held(family_table *table, const found_pointer *pointer);

void family_count_pointer(family_table *table, const found_pointer *pointer);

/* By the pointers that have been counted so far. */
bool is_new_field(const family_table *table, const found_pointer *pointer);
int doubt_of(const family_table *table, const found_pointer *pointer);

void family_merge(family_table *table, uint32_t first, uint32_t second);

/* Those of one parent and one size, such as the leaves in the several fields of a B-tree's nodes.
 */
void family_merge_siblings(family_table *table);

uint32_t family_after_merges(const family_table *table, uint32_t number);
