/* Records Boehm's collector, as the heap "boehm", in a program that links it. Link tenure's library
 * ahead of libgc, so that it sees the calls: $(pkg-config --libs tenure-boehm bdw-gc).
 * An unmodified program needs none of this: `tenure run` records its collector too. */
#ifndef TENURE_BOEHM_H
#define TENURE_BOEHM_H

#include "tenure.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As tenure_start; before or after GC_INIT. Gives TENURE_BAD_HEAP, and starts nothing, if libgc
 * comes first in the link. */
TENURE_API tenure_status tenure_boehm_start(const tenure_options *options);

#ifdef __cplusplus
}
#endif

#endif
