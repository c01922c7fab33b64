/* What the clone hands back, in memory that it shares with the host. Holders, roots and texts go by
 * their numbers, in which 0 means none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "format/records.h"

/* A chain keeps this many holders from its root on, and this many before the sample. */
enum { CHAIN_HEAD = 16, CHAIN_TAIL = 4 };

/* A field is a text's number with this bit, or else one more than its offset in the holder. */
#define NAMED_FIELD (UINT32_C(1) << 31)

typedef struct chain_link {
    uint32_t holder; /* 0 if the root itself holds the object */
    uint32_t field;
    uint32_t skipped; /* objects between the two */
} chain_link;

/* Like objects in like places, such as the nodes of one tree. All zero if unknown. */
typedef struct chain_family {
    uint32_t number, members;
} chain_family;

typedef struct chain_holder {
    uintptr_t address;
    uint64_t size;
    uint64_t stack_id; /* of a sample among it and the like objects that follow it, or 0 */
    uint32_t type;
    uint16_t heap_id;
    bool is_cut; /* the objects that are skipped after it are not like it */
    bool is_written;
    chain_link link;
    chain_family family;
} chain_holder;

typedef struct chain_root {
    root_kind kind;
    uint32_t name;
    uint32_t module_path, build_id; /* for a global, like the next */
    uint64_t address;               /* in the module's file */
    bool is_written;
} chain_root;

typedef struct sample_chain {
    int64_t born_ns; /* tells the sample from a later one in its slot */
    sample_reach reach;
    uint32_t root, rival; /* the second holds it too, or is 0 */
    uint32_t type;        /* as the tracer names the object that it is, or belongs to */
    chain_family family;
    chain_link link;
} sample_chain;

typedef struct heap_outcome {
    _Atomic bool is_done; /* until then, trust nothing that is said of the heap's samples */
    bool is_left_out;     /* it has ended, and its last search stands */
    uint32_t problem;
    uint64_t objects;
    int64_t duration_ns;
} heap_outcome;

typedef struct search_answer {
    size_t mapped_size;
    heap_outcome *outcomes; /* by the heap's id */
    sample_chain *samples;  /* by slot */
    chain_holder *holders;
    chain_root *roots;
    char *texts;
    uint32_t holder_count, root_count, text_size;
    uint32_t finished_holders, finished_roots; /* those of the heaps that are done */
    uint64_t virtual_bytes;                    /* of the clone at its birth */
    bool misses_memory;                        /* which could hold what looks lost */
} search_answer;

/* Has room for the longest chains that the samples can have. NULL if there is no memory. */
search_answer *answer_open(size_t heaps, size_t slots);
void answer_close(search_answer *answer);

/* Returns 0 for NULL, and when the room for texts is used up. */
uint32_t answer_add_text(search_answer *answer, const char *text);

static inline const char *answer_text(const search_answer *answer, uint32_t number) {
    return number ? answer->texts + number : NULL;
}

/* Marks the heap as done, with nothing known. */
void answer_refuse(search_answer *answer, uint16_t heap_id, const char *problem);
