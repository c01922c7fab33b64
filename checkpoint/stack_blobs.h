/* A stack is serialized once, into a blob that all its samples share and that each chunk copies. */
#pragma once

#include "checkpoint/abridgement.h"
#include "checkpoint/function_table.h"

typedef struct stack_blobs {
    arena *memory;
    function_table functions;
    uint64_t serialized; /* blobs made so far */
    uint64_t lost;       /* times that there was no memory for one */
} stack_blobs;

/* Writes the view's stacks with their totals, and frees the blobs of those that it evicts. */
void stack_blobs_write(stack_blobs *blobs, abridgement *plan, sample_view *view,
                       chunk_writer *writer);
