/* The process as the search's clone sees it: which addresses are objects, and which are samples. */
#pragma once

#include "adapters/python/objects.h"

typedef struct python_sample {
    uintptr_t start, end;
    const void *block;       /* as tenure knows it */
    const py_object *object; /* NULL for a buffer */
    bool is_reached;
} python_sample;

/* Call first. False if /proc does not list the mappings. */
bool read_image(tenure_search *search);

bool is_live_object(const void *address);

/* The one that the address points into, or NULL. */
python_sample *sample_at(uintptr_t address);

bool has_unreached_samples(void);
void refer_to_sampled_objects(tenure_search *search);
