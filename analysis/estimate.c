#include "analysis/estimate.h"

#include <math.h>

void estimate_add_sample(estimate *total, double size, double probability) {
    double weight = size / probability;
    total->seen += size;
    total->inferred += weight - size;
    total->variance += weight * (weight - size);
    total->objects += 1 / probability;
}

void estimate_add(estimate *total, const estimate *part) {
    total->seen += part->seen;
    total->inferred += part->inferred;
    total->variance += part->variance;
    total->objects += part->objects;
}

/* The Wilson-Hilferty approximation of a gamma distribution's quantile. A symmetric interval would
 * cover the truth too rarely when there are few samples. */
static double gamma_quantile(double mean, double variance, double deviations) {
    if (mean <= 0) {
        return 0;
    }
    double spread = variance / (9 * mean * mean);
    return mean * pow(fmax(0, 1 - spread + deviations * sqrt(spread)), 3);
}

byte_range estimate_range(const estimate *total, double interval) {
    const double deviations = 1.96;
    double low = gamma_quantile(total->inferred, total->variance, -deviations);
    double high = gamma_quantile(total->inferred + interval, total->variance + interval * interval,
                                 deviations);
    return (byte_range){total->seen + low, total->seen + fmax(high, total->inferred)};
}

sized_estimate size_of_estimate(const estimate *total, double interval) {
    return (sized_estimate){estimate_bytes(total), total->objects, estimate_range(total, interval)};
}
