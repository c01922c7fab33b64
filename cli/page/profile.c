#include "cli/page/profile.h"

#include <math.h>

#include "analysis/call_tree.h"
#include "cli/page/words.h"

enum { MAX_NODES = 4000, MAX_FUNCTIONS = 400, MAX_FOLDED = 2000 };

static json_t *function_place(page *target, const profile_function *function) {
    return function
               ? table_place(&target->functions, json_pack("[o, o]", shown_text(function->name),
                                                           shown_text(function->module)))
               : json_null();
}

static json_t *flame_json(page *target, const growth_profile *sums, figure by) {
    call_tree tree = merge_stacks(sums, by, page_limit(target, MAX_NODES, MAX_NODES));
    json_t *nodes = json_array();
    for (const call_node *each = tree.items; each < tree.items + tree.count; each++) {
        const double *amounts = each->amounts;
        double growing_percent = 100 * amounts[FIGURE_GROWING] / fmax(1, amounts[FIGURE_LIVE]);
        json_array_append_new(nodes,
                              json_pack("[o, o, o, o, o]", whole((double)each->depth),
                                        function_place(target, each->function), whole(amounts[by]),
                                        whole(ceil(growing_percent)), whole(amounts[FIGURE_RATE])));
    }
    free(tree.items);
    return nodes;
}

typedef struct ranked_function {
    size_t place;
    double share; /* the largest that it has of any figure */
} ranked_function;

static int compare_shares(const void *first, const void *second) {
    const ranked_function *a = first;
    const ranked_function *b = second;
    int order = ORDER(b->share, a->share);
    return order ? order : ORDER(b->place, a->place);
}

static json_t *row_json(page *target, const growth_profile *sums, size_t place) {
    const profile_function *live = sums->of[FIGURE_LIVE].functions.items[place];
    const profile_function *rate = sums->of[FIGURE_RATE].functions.items[place];
    return json_pack("[o, o, o, o, o, o]", function_place(target, live), whole(live->exclusive),
                     whole(rate->exclusive), whole(live->inclusive), whole(rate->inclusive),
                     whole(sums->of[FIGURE_ALLOCATED].functions.items[place]->inclusive));
}

static void add_functions(page *target, const growth_profile *sums, json_t *object) {
    LIST(ranked_function) ranked = {0};
    for (size_t i = 0; i < sums->of[FIGURE_LIVE].functions.count; i++) {
        double share = 0;
        for (const profile *each = sums->of; each < sums->of + FIGURES; each++) {
            share = fmax(share, each->functions.items[i]->inclusive / fmax(1, each->total));
        }
        if (share > 0) {
            APPEND(ranked) = (ranked_function){i, share};
        }
    }
    SORT(ranked, compare_shares);
    json_t *rows = json_array();
    for (size_t i = 0; i < page_limit(target, ranked.count, MAX_FUNCTIONS); i++) {
        json_array_append_new(rows, row_json(target, sums, ranked.items[i].place));
    }
    SET("rows", rows);
    SET("function_count", whole((double)ranked.count));
    free(ranked.items);
}

static json_t *named_place(page *target, trace_position at) {
    const tenure_module *module = position_module(at);
    return function_place(target, &(profile_function){.name = position_function(at),
                                                      .module = module ? module->name : NULL});
}

static json_t *folded_json(page *target, const growth_profile *sums) {
    json_table pairs = table_open();
    size_t most = page_limit(target, MAX_FOLDED, MAX_FOLDED);
    for (size_t i = 0; i < sums->folded.count && json_array_size(pairs.items) < most; i++) {
        const folded_wrapper *each = sums->folded.items[i];
        json_decref(table_place(&pairs, json_pack("[o, o]", named_place(target, each->wrapper),
                                                  named_place(target, each->site))));
    }
    return table_finish(&pairs);
}

json_t *profile_json(page *target, const process_findings *findings) {
    view *source = target->subject->source;
    growth_profile sums =
        find_growth_profile(source->reader, findings, &source->options->chosen, &source->wrappers);
    json_t *object = json_pack("{s:f}", "at_s", sums.chunk->time_s);
    SET("live", flame_json(target, &sums, FIGURE_LIVE));
    SET("allocated", flame_json(target, &sums, FIGURE_ALLOCATED));
    SET("folded", folded_json(target, &sums));
    SET("total", total_sentence(target->subject, findings, &sums));
    add_functions(target, &sums, object);
    growth_profile_free(&sums);
    return object;
}
