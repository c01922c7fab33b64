/* Where the resident memory is, from the samples and the kernel's page tables. */
#pragma once

#include "base/process.h"
#include "format/records.h"
#include "probes/memory_map.h"
#include "sampler/sampler.h"

/* Sums of weights, of resident bytes. */
typedef struct residence_sums {
    double live;
    double live_elsewhere; /* not in an allocator's memory that is measured: in blocks of its own */
    double backing, mappings, stacks;
    double shared; /* of the mappings and the backing */
} residence_sums;

typedef struct residence_tally {
    memory_map map;
    residence_sums sums;
} residence_tally;

void residence_begin(residence_tally *tally);

/* For a sample that is reported, and whose heap is not carved from another. */
void residence_add_object(residence_tally *tally, const sample *live, bool heap_lies_in_mappings);

/* Returns the resident bytes of a mapping or a stack. */
uint64_t residence_add_mapping(residence_tally *tally, const sample *live, bool backs_heap);

/* The parts that only a preloaded library can know are unknown unless `sees_whole_process`. */
residence_record residence_end(residence_tally *tally, const process_memory *memory,
                               bool sees_whole_process);

/* Its first word points at itself. A stack's sample ends with that word, which tells when glibc has
 * freed the stack, by a call that cannot be seen. */
bool is_thread_descriptor(uintptr_t address);
