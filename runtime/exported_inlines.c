/* Compiles the header's inline functions once more, as ordinary exported ones. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define TENURE_INLINE TENURE_API
#include <tenure.h>
