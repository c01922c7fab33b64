/* Lets the search for paths through glibc's heap. */
#pragma once

#include <tenure_paths.h>

extern const tenure_tracer glibc_tracer;
