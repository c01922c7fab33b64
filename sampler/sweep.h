/* A collector's view of its heap's samples, as weak references. Nothing here takes a lock or waits,
 * so it is safe while the world is stopped. One collection of a heap runs at a time. */
#pragma once

#include "sampler/sample_table.h"

/* Samples born from now on have not been through this collection. */
void collection_begin(const sample_table *table, tenure_heap *heap);

/* Also begins the collection, unless that has been done. */
void sweep_begin(const sample_table *table, tenure_heap *heap, bool young_only, size_t workers);

/* Any number of threads may call this at once. Returns how many samples it visited. */
size_t sweep_work(sample_table *table, tenure_heap *heap, tenure_fate fate, void *context);

void sweep_end(tenure_heap *heap);
