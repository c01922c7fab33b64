#include "analysis/replacement.h"

#include <math.h>

/* An entry may have parts from several sites, so sets of sites are matched. */
enum { MAX_IN_SET = 8, SETS = 1 << MAX_IN_SET };

#define SIGNIFICANT_DEVIATIONS 1.9 /* which four samples reach */
#define TOLERATED_DEVIATIONS 2.5
#define TOLERATED_IMBALANCE 0.15 /* of the rise, besides the noise */
#define LARGEST_IMBALANCE 3.0    /* a ratio, whatever the noise */
#define MIN_SHARE_OF_OWN_FALL (2 / 3.0)
#define TOLERATED_LOG_SIZE 0.15 /* an allocator's rounding, or a header */
#define COST_OF_FUNCTION 0.1    /* in tolerances, so that no bystander is taken in */

/* Shares: of a fall, of a rise, and of what a search saw of a site. */
#define MAX_REFILLED 0.25
#define MIN_TURNOVER 0.25
#define MAX_LOST 0.25

/* A site, with its change since one baseline. */
typedef struct mover {
    site *site;
    change recent;
    size_sums recent_sizes;
} mover;

/* Those whose bytes moved one way. */
typedef struct mover_list {
    mover *items[MAX_IN_SET];
    size_t count;
} mover_list;

/* Of some of them, with the signs of a rise. */
typedef struct movement {
    size_sums sizes;
    double bytes, variance, squares;
    size_t functions;
    const mover *any;
} movement;

static bool has_moved(const mover *each, double sign) {
    double bytes = sign * each->recent.rise;
    return !is_replacing(each->site) && each->recent_sizes.bytes != 0 &&
           bytes >= MIN_GROWTH_BYTES / 2 &&
           (is_growing(each->site) ? sign > 0
                                   : bytes >= SIGNIFICANT_DEVIATIONS *
                                                  change_deviation(&each->recent, SAMPLING_ALONE));
}

/* The ones of that heap that moved the most. */
static mover_list movers_of(mover *sites, size_t count, const bool *is_matched, size_t heap,
                            double sign) {
    mover_list found = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_matched[i] || sites[i].site->position.trace->heap_index != heap ||
            !has_moved(&sites[i], sign)) {
            continue;
        }
        mover *moving = &sites[i];
        for (size_t place = 0; place < found.count; place++) {
            if (fabs(moving->recent.rise) > fabs(found.items[place]->recent.rise)) {
                mover *smaller = found.items[place];
                found.items[place] = moving;
                moving = smaller;
            }
        }
        if (found.count < MAX_IN_SET) {
            found.items[found.count++] = moving;
        }
    }
    return found;
}

static bool has_member(unsigned set, size_t place) {
    return set >> place & 1;
}

static bool are_of_one_function(const mover *a, const mover *b) {
    return compare_site_functions(a->site->position, b->site->position) == 0;
}

static movement movement_of(const mover_list *movers, unsigned set, double sign) {
    movement sum = {0};
    for (size_t i = 0; i < movers->count; i++) {
        const mover *each = movers->items[i];
        if (!has_member(set, i)) {
            continue;
        }
        size_sums_add(&sum.sizes, each->recent_sizes, sign);
        sum.bytes += sign * each->recent.rise;
        sum.variance += pow(change_deviation(&each->recent, SAMPLING_ALONE), 2);
        sum.squares += pow(change_deviation(&each->recent, RANDOM_OBJECTS), 2);
        bool is_new = true;
        for (size_t j = 0; j < i; j++) {
            is_new &= !has_member(set, j) || !are_of_one_function(each, movers->items[j]);
        }
        sum.functions += is_new;
        sum.any = each;
    }
    return sum;
}

/* The questions */

/* Do the bytes cancel? In tolerances, so 1 at most if they do. A function that shrinks a little
 * is not growing either. */
static double imbalance_of(const movement *rise, const movement *fall) {
    double ratio = rise->bytes / fall->bytes;
    bool is_one_function =
        rise->functions + fall->functions == 2 && are_of_one_function(rise->any, fall->any);
    double most = is_one_function && ratio < 1 && ratio > MIN_SHARE_OF_OWN_FALL ? 1 : INFINITY;
    double variance = rise->variance + fall->variance * fmax(1, ratio);
    return fmax(ratio, 1 / ratio) > LARGEST_IMBALANCE
               ? INFINITY
               : fmin(most,
                      fabs(rise->bytes - fall->bytes) / (TOLERATED_IMBALANCE * rise->bytes +
                                                         TOLERATED_DEVIATIONS * sqrt(variance)));
}

/* Are the objects alike? */
static bool have_like_sizes(const movement *rise, const movement *fall) {
    double spread = fmax(log_size_spread(rise->sizes), log_size_spread(fall->sizes));
    double error =
        spread * sqrt(rise->squares / pow(rise->bytes, 2) + fall->squares / pow(fall->bytes, 2));
    double tolerance = TOLERATED_LOG_SIZE + TOLERATED_DEVIATIONS * error;
    return fabs(mean_log_size(rise->sizes) - mean_log_size(fall->sizes)) <= tolerance &&
           fabs(log_size_spread(rise->sizes) - log_size_spread(fall->sizes)) <= tolerance;
}

static const char *main_root(const mover *each) {
    return main_root_of(&each->site->reach);
}

static bool have_one_root(const mover *a, const mover *b) {
    return main_root(a) && main_root(b) && strcmp(main_root(a), main_root(b)) == 0;
}

/* Could they be entries of one container? A cache that is pushed out goes on being filled by its
 * own code, while the leak frees next to nothing, and has another holder or none. */
static bool may_take_over(const mover *taker, const mover *giver) {
    bool is_refilled = giver->recent.came.bytes > MAX_REFILLED * -giver->recent.rise;
    bool turns_over = taker->recent.went.bytes > MIN_TURNOVER * taker->recent.rise;
    return (!is_refilled || turns_over) &&
           taker->site->reach.lost_bytes <= MAX_LOST * searched_bytes(&taker->site->reach) &&
           (!main_root(taker) || !main_root(giver) || have_one_root(taker, giver));
}

/* The search */

typedef struct match {
    unsigned takers, givers;
    double cost;
} match;

/* Of the givers, those that every one of the takers may take over from. */
static unsigned possible_givers(const mover_list *rising, unsigned takers,
                                const mover_list *falling) {
    unsigned givers = (1U << falling->count) - 1;
    for (size_t i = 0; i < rising->count; i++) {
        for (size_t j = 0; has_member(takers, i) && j < falling->count; j++) {
            givers &= may_take_over(rising->items[i], falling->items[j]) ? ~0U : ~(1U << j);
        }
    }
    return givers;
}

/* How far the taker's sizes lie outside the giver's, as a logarithm. */
static double size_distance(const mover *taker, const mover *giver) {
    return fabs(mean_log_size(taker->recent_sizes) - mean_log_size(giver->recent_sizes)) -
           2 * fmax(log_size_spread(taker->recent_sizes), log_size_spread(giver->recent_sizes));
}

static const mover *nearest_in_size(const mover *taker, const mover_list *falling,
                                    unsigned givers) {
    const mover *nearest = falling->items[__builtin_ctz(givers)];
    for (size_t i = 0; i < falling->count; i++) {
        const mover *each = falling->items[i];
        if (has_member(givers, i) && size_distance(taker, each) < size_distance(taker, nearest)) {
            nearest = each;
        }
    }
    return nearest;
}

/* A small leak of other objects would hardly move the sizes of a whole set. */
static bool each_has_its_like(const mover_list *rising, unsigned takers, const mover_list *falling,
                              unsigned givers) {
    for (size_t i = 0; i < rising->count; i++) {
        const mover *taker = rising->items[i];
        if (has_member(takers, i) &&
            size_distance(taker, nearest_in_size(taker, falling, givers)) > TOLERATED_LOG_SIZE) {
            return false;
        }
    }
    return true;
}

static match best_match(const mover_list *rising, const mover_list *falling) {
    movement falls[SETS];
    for (unsigned givers = 1; givers < 1U << falling->count; givers++) {
        falls[givers] = movement_of(falling, givers, -1);
    }
    match best = {.cost = INFINITY};
    for (unsigned takers = 1; falling->count > 0 && takers < 1U << rising->count; takers++) {
        movement rise = movement_of(rising, takers, 1);
        unsigned possible = possible_givers(rising, takers, falling);
        for (unsigned givers = possible; givers; givers = (givers - 1) & possible) {
            double imbalance = imbalance_of(&rise, &falls[givers]);
            double cost =
                imbalance + COST_OF_FUNCTION * (double)(rise.functions + falls[givers].functions);
            if (imbalance <= 1 && cost < best.cost && have_like_sizes(&rise, &falls[givers]) &&
                each_has_its_like(rising, takers, falling, givers)) {
                best = (match){takers, givers, cost};
            }
        }
    }
    return best;
}

/* Steady takes evidence: without one function or one holder, like sizes may be a coincidence. */
static void excuse(const mover *taker, const mover *giver) {
    bool is_sure = are_of_one_function(taker, giver) || have_one_root(taker, giver);
    taker->site->replaces = giver->site->position;
    taker->site->verdict = (verdict){is_sure ? VERDICT_STEADY : VERDICT_UNKNOWN,
                                     taker->site->verdict.rate,
                                     taker->site->verdict.rate_margin,
                                     0,
                                     0,
                                     0};
}

/* Returns whether it found a match. */
static bool match_in_heap(mover *sites, size_t count, bool *is_matched, size_t heap) {
    mover_list rising = movers_of(sites, count, is_matched, heap, 1);
    mover_list falling = movers_of(sites, count, is_matched, heap, -1);
    match found = best_match(&rising, &falling);
    for (size_t i = 0; i < rising.count; i++) {
        if (has_member(found.takers, i)) {
            excuse(rising.items[i], nearest_in_size(rising.items[i], &falling, found.givers));
        }
    }
    for (size_t i = 0; i < falling.count; i++) {
        is_matched[falling.items[i] - sites] = has_member(found.givers, i);
    }
    return found.takers != 0;
}

static void match_since(site *sites, size_t count, bool *is_matched, baseline since) {
    mover *movers = allocate(count, sizeof *movers);
    size_t heaps = 0;
    for (size_t i = 0; i < count; i++) {
        movers[i] = (mover){&sites[i], sites[i].changes[since], sites[i].net_sizes[since]};
        size_t heap = sites[i].position.trace->heap_index;
        heaps = has_moved(&movers[i], -1) && heap >= heaps ? heap + 1 : heaps;
    }
    for (size_t heap = 0; heap < heaps;) {
        heap += !match_in_heap(movers, count, is_matched, heap);
    }
    free(movers);
}

void find_replacements(site *sites, size_t count) {
    bool *is_matched = allocate(count, sizeof *is_matched);
    match_since(sites, count, is_matched, FROM_MIDDLE);
    match_since(sites, count, is_matched, FROM_LATE); /* for a load that was not over by then */
    free(is_matched);
}
