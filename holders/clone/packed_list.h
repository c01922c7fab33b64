/* A list of numbers in few bits each, for what the search keeps of every object. Neighbours in it
 * tend to be close, so each block of them is stored as distances from its least. */
#pragma once

#include "holders/clone/scratch.h"

/* All zero is empty. */
typedef struct packed_list {
    size_t count;
    uint64_t *unpacked; /* the last block, until it is full */
    SCRATCH_LIST(struct packed_block) blocks;
    SCRATCH_LIST(uint64_t) words;
} packed_list;

void packed_append(packed_list *list, uint64_t number);
uint64_t packed_at(const packed_list *list, size_t index);
