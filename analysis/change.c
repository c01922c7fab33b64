#include "analysis/change.h"

#include <math.h>

/* Less is the rounding of sums. */
#define MIN_BYTES 0.5

change change_since(const curve *subject, baseline since) {
    const sample_sums *before = &subject->at_baseline[since];
    const sample_sums *after = &subject->at_end;
    change seen = {.rise = after->bytes - before->bytes,
                   .came = subject->came[since].now,
                   .came_if_earlier = subject->came[since].if_earlier};
    if (seen.came.bytes - seen.rise > MIN_BYTES) {
        seen.went = (sample_sums){seen.came.bytes - seen.rise,
                                  fmax(0, before->squares + seen.came.squares - after->squares),
                                  fmax(0, before->variance + seen.came.variance - after->variance)};
    }
    return seen;
}

static double variance_of(sample_sums sums, noise_model noise) {
    return noise == RANDOM_OBJECTS ? sums.squares : sums.variance;
}

/* The bytes that count as one event of a Poisson process. */
static double unit_of(sample_sums sums, noise_model noise) {
    return sums.bytes > 0 ? fmax(MIN_BYTES, variance_of(sums, noise) / sums.bytes) : 0;
}

static double log_likelihood(double count, double expected) {
    return count > 0 ? count * log(count / expected) : 0;
}

double change_score(const change *seen, noise_model noise) {
    if (seen->rise <= 0 || seen->came.bytes == 0) {
        return 0;
    }
    double came_unit = unit_of(seen->came, noise);
    /* Frees are seen only through earlier samples, however few of those there were. */
    double went_unit = fmax(unit_of(seen->went, noise), unit_of(seen->came_if_earlier, noise));
    double came = seen->came.bytes / came_unit;
    double went = seen->went.bytes / went_unit;
    double came_share = went_unit / (came_unit + went_unit);
    return 2 * (log_likelihood(came, came_share * (came + went)) +
                log_likelihood(went, (1 - came_share) * (came + went)));
}

double change_deviation(const change *seen, noise_model noise) {
    return sqrt(variance_of(seen->came, noise) + variance_of(seen->went, noise));
}

double change_sample_count(const change *seen) {
    double bytes = seen->came.bytes + seen->went.bytes;
    return bytes > 0 ? bytes * bytes / (seen->came.squares + seen->went.squares) : 0;
}
