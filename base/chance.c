#include "base/chance.h"

#include <math.h>
#include <string.h>

enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };

double exponential_cdf(double x) {
    if (x > 40) {
        return 1;
    }
    /* Halve x until a short series will do, then double back: F(2x) = F(x) (2 - F(x)). */
    int halvings = 0;
    while (x > 0x1p-6) {
        x /= 2;
        halvings++;
    }
    double p =
        x *
        (1 - x * (1.0 / 2 - x * (1.0 / 6 - x * (1.0 / 24 - x * (1.0 / 120 - x * (1.0 / 720))))));
    for (; halvings > 0; halvings--) {
        p *= 2 - p;
    }
    return p;
}

/* ln((1 + z) / (1 - z)), for |z| up to 0.18. */
static double log_of_ratio(double z) {
    double square = z * z;
    double sum = 0;
#pragma GCC unroll 8
    for (int power = 15; power > 0; power -= 2) {
        sum = sum * square + 1.0 / power;
    }
    return 2 * z * sum;
}

double exponential_quantile(double p) {
    if (p < 0.25) {
        return log_of_ratio(p / (2 - p));
    }
    /* Split 1 - p into a power of two and a factor near 1. */
    double scaled = (1 - p) * M_SQRT2;
    uint64_t bits = 0;
    memcpy(&bits, &scaled, sizeof bits);
    int halvings = EXPONENT_BIAS - (int)(bits >> MANTISSA_BITS);
    double factor = (1 - p) * (double)(UINT64_C(1) << halvings);
    return halvings * M_LN2 - log_of_ratio((factor - 1) / (factor + 1));
}
