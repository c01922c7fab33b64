/* The way from a root to a sample, in words. */
#pragma once

#include "analysis/wrappers.h"
#include "base/offline/memory.h"

/* Like objects: a run of which each holds the next, or a whole family. */
typedef struct chain_step {
    const char *name; /* their type, else their site; NULL if none of them was sampled */
    uint64_t size;    /* of each; 0 if unknown */
    uint64_t count;
    char *field; /* that leads on from the last of them; NULL if unknown */
    bool is_gap; /* for objects of any kind, left out of a long chain */
    tenure_family family;
    bool is_partial; /* its family takes several steps, each of which counts the one path */
} chain_step;

/* From the root's side. The last step has the sample. */
typedef LIST(chain_step) chain;

chain chain_to(wrapper_filter *wrappers, const tenure_sample *sample);
void chain_free(chain *steps);
