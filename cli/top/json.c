/* `top --json`. */
#include "cli/top/function_report.h"

static json_t *name_json(const profile_function *function) {
    return json_pack("{s:s, s:s?}", "function", function->name, "module", function->module);
}

static void set_share(json_t *object, const char *name, measure by, double amount, double total) {
    SET(name, amount_json(by, amount));
    SET(make_phrase("%s_percent", name).text, json_real(percent_of(amount, total)));
}

/* Takes over the list. */
static json_t *neighbours_json(measure by, const profile *sums, neighbours found) {
    json_t *listed = json_array();
    for (size_t i = 0; i < found.count; i++) {
        json_t *object = name_json(found.items[i].function);
        set_share(object, "amount", by, found.items[i].amount, sums->total);
        json_array_append_new(listed, object);
    }
    free(found.items);
    return listed;
}

static json_t *stacks_json(measure by, const profile *sums, const profile_function *function) {
    json_t *listed = json_array();
    for (size_t i = 0; i < sums->stacks.count; i++) {
        const profile_stack *stack = sums->stacks.items[i];
        if (stack_counts_for(stack, function)) {
            json_t *frames = json_array();
            for (size_t j = 0; j < stack->depth; j++) {
                json_array_append_new(frames, name_json(stack->frames[j]));
            }
            json_t *object =
                json_pack("{s:o, s:b}", "stack", frames, "stack_is_cut", stack->is_cut);
            set_share(object, "amount", by, stack->amount, sums->total);
            json_array_append_new(listed, object);
        }
    }
    return listed;
}

static json_t *function_json(const function_report *subject, const profile *sums,
                             const profile_function *function) {
    json_t *object = name_json(function);
    SET("address", whole_if(function->address, (double)function->address));
    SET("path", text_or_null(function->path));
    set_share(object, "inclusive", subject->by, function->inclusive, sums->total);
    set_share(object, "exclusive", subject->by, function->exclusive, sums->total);
    set_share(object, "unwind_errors", subject->by, function->unwind_errors, sums->total);
    if (subject->function) {
        SET("callers", neighbours_json(subject->by, sums, callers_of(sums, function)));
        SET("callees", neighbours_json(subject->by, sums, callees_of(sums, function)));
        SET("stacks", stacks_json(subject->by, sums, function));
    }
    return object;
}

static json_t *table_json(const function_report *subject, const profile *sums) {
    json_t *listed = json_array();
    for (size_t i = 0; i < sums->functions.count; i++) {
        const profile_function *function = sums->functions.items[i];
        if (subject->function ? is_looked_at(subject, function) : function->inclusive > 0) {
            json_array_append_new(listed, function_json(subject, sums, function));
        }
    }
    return listed;
}

static json_t *threads_json(const function_report *subject) {
    json_t *listed = json_array();
    for (size_t i = 0; i < subject->threads.count; i++) {
        const thread_profile *thread = &subject->threads.items[i];
        json_t *object = json_pack("{s:s?}", "name", thread->name);
        set_share(object, "amount", subject->by, thread->sums.total, subject->whole.total);
        if (subject->lists_threads) {
            SET("functions", table_json(subject, &thread->sums));
        }
        json_array_append_new(listed, object);
    }
    return listed;
}

json_t *functions_json(const function_report *subject) {
    json_t *object = new_document(&subject->warnings);
    SET("by", json_string(measure_names[subject->by]));
    bool counts = subject->by == BY_LIVE && are_jvms(&subject->processes);
    SET("unit", counts ? json_string("samples") : unit_json(subject->by));
    SET("total", amount_json(subject->by, subject->whole.total));
    SET("functions", table_json(subject, &subject->whole));
    SET("threads", threads_json(subject));
    return object;
}
