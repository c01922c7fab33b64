/* xxHash, compiled in, so that nothing more is linked. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
