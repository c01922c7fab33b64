#include "analysis/missed_frees.h"

#include <math.h>

/* At most, for each pass over the samples of a sound recording. */
#define FALSE_ALARM_CHANCE 1e-6

/* So much of a site must be impossible for its figures to be given up. */
#define MIN_SHARE 0.1
enum { MIN_SAMPLES = 2, SHORTEST_RUN = 4 };

/* The allocator has handed the older one's bytes out again. */
static void mark_overlapped(placed_sample *samples, size_t count) {
    placed_sample *furthest = samples;
    for (size_t i = 1; i < count; i++) {
        placed_sample *each = &samples[i];
        uint64_t distance = each->address - furthest->address;
        if (distance < furthest->size) {
            (each->born_s < furthest->born_s ? each : furthest)->is_impossible = true;
        }
        furthest = distance + each->size > furthest->size ? each : furthest;
    }
}

/* Blocks that fill the whole space between the first and the last give a Poisson number of samples.
 * This is minus the logarithm of Chernoff's bound on getting as many as there are. */
static double surprise_of_run(const placed_sample *run, size_t length) {
    double least_weight = INFINITY;
    for (size_t i = 0; i < length; i++) {
        least_weight = fmin(least_weight, run[i].weight);
    }
    double expected = (double)(run[length - 1].address - run->address) / least_weight;
    double seen = (double)(length - 1);
    return expected < seen ? seen * log(seen / expected) - seen + expected : 0;
}

/* Runs of each length overlap by half, and the last ends with the samples. */
static void mark_crowded(placed_sample *samples, size_t count, double threshold) {
    for (size_t most = SHORTEST_RUN; count >= SHORTEST_RUN && most / 2 < count; most *= 2) {
        size_t length = most < count ? most : count;
        for (size_t start = 0; start + length / 2 < count; start += length / 2) {
            placed_sample *run = samples + (start + length < count ? start : count - length);
            bool is_crowded = surprise_of_run(run, length) > threshold;
            for (size_t i = 0; is_crowded && i < length; i++) {
                run[i].is_impossible = true;
            }
        }
    }
}

static int compare_addresses(const void *first, const void *second) {
    return ORDER(((const placed_sample *)first)->address, ((const placed_sample *)second)->address);
}

static int compare_sites(const void *first, const void *second) {
    int order = ORDER(((const placed_sample *)first)->site, ((const placed_sample *)second)->site);
    return order ? order : compare_addresses(first, second);
}

static bool is_mostly_sound(const placed_sample *samples, size_t count) {
    double weights[2] = {0};
    size_t impossible = 0;
    for (size_t i = 0; i < count; i++) {
        weights[samples[i].is_impossible] += samples[i].weight;
        impossible += samples[i].is_impossible;
    }
    return impossible < MIN_SAMPLES || weights[true] < MIN_SHARE * (weights[false] + weights[true]);
}

static size_t site_length(placed_samples samples, size_t first) {
    size_t end = first;
    while (end < samples.count && samples.items[end].site == samples.items[first].site) {
        end++;
    }
    return end - first;
}

/* Each site is first tested alone, so that a true leak is not blamed for its neighbours. */
void find_missed_frees(placed_samples samples, bool *has_missed_frees) {
    double threshold = log((double)(samples.count + 1) / FALSE_ALARM_CHANCE);
    size_t kept = 0;
    SORT(samples, compare_sites);
    for (size_t first = 0, length = 0; first < samples.count; first += length) {
        placed_sample *own = samples.items + first;
        length = site_length(samples, first);
        mark_overlapped(own, length);
        mark_crowded(own, length, threshold);
        if (is_mostly_sound(own, length)) {
            memmove(samples.items + kept, own, length * sizeof *own);
            kept += length;
        } else {
            has_missed_frees[own->site] = true;
        }
    }
    samples.count = kept;
    SORT(samples, compare_addresses);
    mark_overlapped(samples.items, samples.count);
    mark_crowded(samples.items, samples.count, threshold);
    SORT(samples, compare_sites);
    for (size_t first = 0, length = 0; first < samples.count; first += length) {
        length = site_length(samples, first);
        has_missed_frees[samples.items[first].site] =
            !is_mostly_sound(samples.items + first, length);
    }
}
