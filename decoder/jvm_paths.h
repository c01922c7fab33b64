/* The paths from a JVM's samples to their roots, in one chunk. They last as long as it is open. */
#pragma once

#include "decoder/catalog.h"

/* All zero is empty. */
typedef struct jvm_paths {
    dictionary known; /* by object */
    owned_memory owned;
} jvm_paths;

/* Gives the sample its root and its link, if the event has a path that ends. */
void jvm_paths_follow(jvm_paths *paths, catalog *names, const tenure_value *event,
                      tenure_sample *sample);

void jvm_paths_free(jvm_paths *paths);
