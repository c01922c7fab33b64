#include "sampler/countdown.h"

#include "base/chance.h"

uint64_t gap_draw(byte_gap *gap, double interval, uint32_t longest_countdown) {
    /* An unfinished gap is kept where possible, so a seed gives the same samples in every run. */
    if (gap->length == 0 || gap->interval != (float)interval) {
        gap->interval = (float)interval;
        gap->length =
            1 + (uint64_t)(gap->interval * exponential_quantile(random_uniform(&gap->random)));
    }
    gap->first_countdown =
        gap->length < longest_countdown ? (uint32_t)gap->length : longest_countdown;
    if (interval == 0) {
        gap->first_countdown = 0; /* which even an empty object exhausts */
    }
    return gap->first_countdown;
}

sample_odds gap_decide(byte_gap *gap, uint64_t countdown, size_t size, double interval) {
    if (gap->length == 0) {
        countdown = gap_draw(gap, interval, BUSY_COUNTDOWN);
    }
    /* A signal handler or an embedder can leave a countdown above its start. */
    uint64_t counted = countdown < gap->first_countdown ? gap->first_countdown - countdown : 0;
    uint64_t to_sample_point = gap->length - counted;
    if (gap->interval > 0 && size < to_sample_point) {
        gap->length = to_sample_point - size;
        return (sample_odds){0};
    }
    gap->length = 0;
    double probability = sampling_probability((double)size, gap->interval);
    /* If the interval has risen since the draw, thin at once. */
    return odds_within_interval(&gap->random, probability, size,
                                (float)interval > gap->interval ? interval : 0);
}

sample_odds odds_thinned(sample_odds odds, size_t size, double interval) {
    if (odds.ticket * interval >= (double)size) { /* most fail this bound, which is cheaper */
        return (sample_odds){0};
    }
    odds.probability = (float)min(odds.probability, sampling_probability((double)size, interval));
    return odds.ticket < odds.probability ? odds : (sample_odds){0};
}

sample_odds odds_within_interval(uint64_t *random, double probability, size_t size,
                                 double interval) {
    double ticket = probability * random_uniform(random);
    probability = min(probability, sampling_probability((double)size, interval));
    if (ticket >= probability) {
        return (sample_odds){0};
    }
    /* Rounding must not close the gap between the two. */
    sample_odds odds = {.probability = (float)probability, .ticket = (float)ticket};
    odds.ticket = odds.ticket < odds.probability ? odds.ticket : odds.probability * 0.999999F;
    return odds;
}
