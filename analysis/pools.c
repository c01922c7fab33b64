#include "analysis/pools.h"

#include <math.h>

#define KIB 1024.0

/* A function with such a name may take a page at a time. Any other counts only if its pieces are of
 * one size, and that size is one that pools take. */
#define SMALLEST_NAMED_PIECE (4 * KIB - 64) /* less a header */
#define SMALLEST_PIECE (32 * KIB - 64)
#define LARGEST_PIECE (4 * KIB * KIB + 64)
#define LARGEST_LOG_SPREAD 0.05

static bool is_named_like_pool(const char *function) {
    static const char *const words[] = {"pool",   "arena",  "slab", "obstack",
                                        "palloc", "region", "bump", "monotonic_buffer"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasestr(function, words[i])) {
            return true;
        }
    }
    return false;
}

/* The site's own function, or one that it allocates through. */
static bool passes_through_pool(trace_position own, tenure_symbolizer *symbolizer) {
    bool is_named = is_named_like_pool(position_function(own));
    FOR_EACH_CALLEE (at, symbolizer, own) {
        is_named |= is_named_like_pool(at.location->function);
    }
    return is_named;
}

double pool_piece_bytes(const site *subject, tenure_symbolizer *symbolizer) {
    size_sums sizes = subject->net_sizes[FROM_MIDDLE];
    if (!(is_growing(subject) || subject->verdict.rise > 0) || sizes.bytes <= 0 ||
        subject->part == PART_STACKS) {
        return 0;
    }
    double piece = exp(mean_log_size(sizes));
    bool is_pool = passes_through_pool(subject->position, symbolizer)
                       ? piece >= SMALLEST_NAMED_PIECE
                       : piece >= SMALLEST_PIECE && piece <= LARGEST_PIECE &&
                             log_size_spread(sizes) <= LARGEST_LOG_SPREAD &&
                             subject->changes[FROM_MIDDLE].went.bytes <
                                 subject->changes[FROM_MIDDLE].rise / 4 &&
                             subject->changes[FROM_MIDDLE].rise >= 2 * piece;
    return is_pool && piece <= subject->peak_bytes ? piece : 0;
}
