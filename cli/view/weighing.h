/* The weights of a view's processes, and how to say them. */
#pragma once

#include "cli/view/view.h"

typedef LIST(process_weights) weighed_processes;

/* The chosen processes that have that measure, in order of start: tenure's, or the JVMs. The two
 * kinds do not add up. */
weighed_processes weigh_view(const view *source, const selection *chosen, measure by);
weighed_processes weigh_jvms(const view *source, const selection *chosen, measure by);
void weighed_processes_free(weighed_processes *processes);

static inline bool are_jvms(const weighed_processes *processes) {
    return processes->count > 0 && !processes->items->chunk->process->is_tenure;
}

/* Whether there is something to show. Without filters, nothing live is an answer too. */
bool has_weights(const view *source, const weighed_processes *processes);

double total_weight(const weighed_processes *processes);
const process_weights *heaviest_process(const weighed_processes *processes);

/* A program that frees all at its exit leaves next to nothing to show. This is the highest peak of
 * these processes if the view is of such an end, and else 0. */
double missed_peak(const view *source, const weighed_processes *processes);

phrase amount_phrase(measure by, double amount);

/* The same, but what a JVM has live is a number of samples. */
phrase share_phrase(const weighed_processes *processes, measure by, double amount);

/* Such as "server (pid 7): 12 MB live at 8.1 s", without a newline. */
void put_total(const weighed_processes *processes, measure by, FILE *out);
