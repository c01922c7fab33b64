/* The functions that the blobs' frames lie in, each counted by those frames. A function's name is
 * looked up once, in its module's file, and then goes into every chunk. */
#pragma once

#include "checkpoint/generated_names.h"
#include "sampler/view.h"
#include "writer/chunk_writer.h"

typedef struct function_table {
    arena *memory;
    struct function *functions;
    uint64_t last_id;
    generated_names generated;
} function_table;

/* Counts one more frame in the frame's function. False at the arena's limit. */
bool function_table_retain(function_table *table, const stack_frame *frame, uint64_t *function_id);
void function_table_release(function_table *table, const stack_frame *frame);

/* For a chunk that leaves some stacks out. */
void function_table_want(function_table *table, const stack *written);

/* Names the functions that are new, and writes them all, or else those that were wanted. */
void function_table_write(function_table *table, bool writes_all, sample_view *view,
                          chunk_writer *writer);
