#include "analysis/call_tree.h"

static const profile_function missing_callers = {.name = "[callers missing]"};

typedef struct merged_stack {
    const profile_stack *stack;
    double amounts[FIGURES];
} merged_stack;

typedef struct tree_builder {
    figure by;
    double least; /* for a node of its own */
    size_t most_nodes;
    call_tree nodes;
} tree_builder;

/* Counting from the outermost; NULL past the innermost. */
static const profile_function *frame_at(const merged_stack *each, size_t depth) {
    const profile_stack *stack = each->stack;
    if (stack->is_cut && depth-- == 0) {
        return &missing_callers;
    }
    return depth < stack->depth ? stack->frames[stack->depth - 1 - depth] : NULL;
}

static int compare_frames(const profile_function *a, const profile_function *b) {
    if (!a || !b) {
        return !b - !a;
    }
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->module ? a->module : "", b->module ? b->module : "");
    return order ? order : (a == &missing_callers) - (b == &missing_callers);
}

static int compare_stacks(const void *a, const void *b) {
    size_t depth = 0;
    while (frame_at(a, depth) && frame_at(a, depth) == frame_at(b, depth)) {
        depth++;
    }
    return compare_frames(frame_at(a, depth), frame_at(b, depth));
}

static void add_amounts(call_node *node, const double amounts[FIGURES]) {
    for (figure each = 0; each < FIGURES; each++) {
        node->amounts[each] += amounts[each];
    }
}

/* The stacks have their outermost `depth` frames in common. */
static void add_callees(tree_builder *builder, const merged_stack *first, const merged_stack *end,
                        size_t depth) {
    call_node small = {.depth = depth + 1};
    for (const merged_stack *next = first;
         first < end && builder->nodes.count <= builder->most_nodes; first = next) {
        call_node node = {.function = frame_at(first, depth), .depth = depth + 1};
        for (; next < end && frame_at(next, depth) == node.function; next++) {
            add_amounts(&node, next->amounts);
        }
        if (node.function && node.amounts[builder->by] < builder->least) {
            add_amounts(&small, node.amounts);
        } else if (node.function) {
            APPEND(builder->nodes) = node;
            add_callees(builder, first, next, depth + 1);
        }
    }
    if (small.amounts[builder->by] > 0) {
        APPEND(builder->nodes) = small;
    }
}

call_tree merge_stacks(const growth_profile *sums, figure by, size_t most_nodes) {
    LIST(merged_stack) stacks = {0};
    call_node root = {0};
    for (size_t i = 0; i < sums->of[by].stacks.count; i++) {
        merged_stack each = {.stack = sums->of[by].stacks.items[i]};
        for (figure other = 0; other < FIGURES; other++) {
            each.amounts[other] = sums->of[other].stacks.items[i]->amount;
        }
        if (each.amounts[by] > 0) {
            add_amounts(&root, each.amounts);
            APPEND(stacks) = each;
        }
    }
    SORT(stacks, compare_stacks);
    tree_builder builder = {.by = by, .most_nodes = most_nodes};
    do {
        free(builder.nodes.items);
        builder.nodes = (call_tree){0};
        APPEND(builder.nodes) = root;
        add_callees(&builder, stacks.items, stacks.items + stacks.count, 0);
        builder.least = builder.least > 0 ? 1.5 * builder.least : root.amounts[by] / 1e5;
    } while (builder.nodes.count > most_nodes && builder.least <= root.amounts[by]);
    free(stacks.items);
    return builder.nodes;
}
