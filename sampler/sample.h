/* What the sampler tells others about its samples. */
#pragma once

#include <stdbool.h>

#include "sampler/contexts.h"
#include "sampler/countdown.h"

enum { SAMPLES_PER_BLOCK = 64, MAX_LIVE_SAMPLES = 20000 };

/* Of the last two, only the resident part counts, which a checkpoint measures. */
typedef enum sample_kind { SAMPLE_OBJECT, SAMPLE_MAPPING, SAMPLE_THREAD_STACK } sample_kind;

typedef struct sample_details {
    uint64_t size;
    int64_t born_ns;
    int64_t heap_bytes_at_birth;
    struct stack *stack;
    sample_odds odds;
    uint32_t thread_id;
    uint32_t born_in_collection; /* how many of its heap's had begun */
    context_id context;
    uint8_t kind;        /* a sample_kind */
    bool may_be_garbage; /* its heap reports only what has survived a collection */
} sample_details;

typedef struct sample {
    uint64_t key; /* new for each sample, and for each address that it is seen at */
    uintptr_t address;
    sample_details details;
} sample;

typedef struct sample_copy {
    sample copy;
    size_t slot;
} sample_copy;

typedef struct thinning {
    int64_t time_ns;
    double interval;
} thinning;

enum { MAX_THINNINGS = 64 };

/* The intervals to which samples can be thinned: 16 to each doubling, from 1 to 2^48. */
enum { THINNING_LEVELS = 48 << 4 };

double thinning_interval_at(unsigned level);

/* The first level above the largest interval at which the sample would have been taken. */
unsigned thinning_fatal_level(const sample_details *details);

/* What a reader needs to know about the interval's past. */
typedef struct interval_history {
    double integral;       /* of the interval over time, in byte-seconds */
    double focus_integral; /* the same, of the bytes by which the finest interval was less */
    int thinning_count;
    thinning thinnings[MAX_THINNINGS]; /* each later and weaker than the one before */
} interval_history;

static inline double sample_weight(const sample_details *details) {
    return (double)details->size / details->odds.probability;
}
