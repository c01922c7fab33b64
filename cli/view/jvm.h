/* What the commands say of a JVM's recording. */
#pragma once

#include "cli/view/view.h"

/* As weigh_view, for the JVMs that it passes over. */
weighed_processes weigh_jvms(const view *source, const selection *chosen, measure by);

static inline bool are_jvms(const weighed_processes *processes) {
    return processes->count > 0 && !processes->items->chunk->process->is_tenure;
}

/* As amount_phrase, but what a JVM has live is a number of samples. */
phrase share_phrase(const weighed_processes *processes, measure by, double amount);

/* Such as "app.jfr (a JVM, pid 7)". */
void put_process_name(const tenure_process *process, FILE *out);

/* What the figures of that measure are, and are not. */
const char *jvm_caveat(measure by);

/* That it lacks the events for that measure, and how to record them. Free the result. */
char *jvm_lack(const tenure_process *process, measure by);

/* Why the command has left it out. Free the result. */
char *jvm_left_out(const tenure_process *process);
