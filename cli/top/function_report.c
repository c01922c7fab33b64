#include "cli/top/function_report.h"

#include "cli/view/jvm.h"

static profile *profile_of_thread(function_report *subject, const char *name) {
    for (size_t i = 0; i < subject->threads.count; i++) {
        const char *known = subject->threads.items[i].name;
        if (known == name || (known && name && strcmp(known, name) == 0)) {
            return &subject->threads.items[i].sums;
        }
    }
    APPEND(subject->threads) = (thread_profile){
        name, {.wrappers = subject->whole.wrappers, .starts_at_sites = subject->skips_wrappers}};
    return &subject->threads.items[subject->threads.count - 1].sums;
}

static int compare_threads(const void *a, const void *b) {
    return ORDER(((const thread_profile *)b)->sums.total, ((const thread_profile *)a)->sums.total);
}

void function_report_open(function_report *subject) {
    const selection *chosen = &subject->source->options->chosen;
    subject->processes = weigh_view(subject->source, chosen, subject->by);
    if (subject->processes.count == 0) {
        subject->processes = weigh_jvms(subject->source, chosen, subject->by);
    }
    subject->whole = (profile){.wrappers = &subject->source->wrappers,
                               .starts_at_sites = subject->skips_wrappers};
    for (size_t i = 0; i < subject->processes.count; i++) {
        const process_weights *weights = &subject->processes.items[i];
        for (size_t j = 0; j < weights->traces.count; j++) {
            const weighted_trace *each = &weights->traces.items[j];
            profile *of_thread = profile_of_thread(subject, each->thread);
            profile_add(&subject->whole, each);
            if (subject->lists_threads) {
                profile_add(of_thread, each);
            } else {
                of_thread->total += estimate_bytes(&each->weight);
            }
        }
    }
    profile_sort(&subject->whole);
    for (size_t i = 0; i < subject->threads.count; i++) {
        profile_sort(&subject->threads.items[i].sums);
    }
    SORT(subject->threads, compare_threads);
    subject->warnings = warnings_of(subject->source, &subject->processes);
    if (are_jvms(&subject->processes) && subject->source->options->wants_json) {
        add_warning(&subject->warnings, copy_string(jvm_caveat(subject->by)));
    }
}

void function_report_close(function_report *subject) {
    for (size_t i = 0; i < subject->threads.count; i++) {
        profile_free(&subject->threads.items[i].sums);
    }
    free(subject->threads.items);
    profile_free(&subject->whole);
    weighed_processes_free(&subject->processes);
    string_list_free(&subject->warnings);
}

bool is_looked_at(const function_report *subject, const profile_function *function) {
    return subject->function && function->inclusive > 0 &&
           matches_pattern(subject->function, function->name);
}
