/* What the commands say of a JVM's recording. */
#pragma once

#include "analysis/weights.h"

/* NULL if all its processes are tenure's. */
const tenure_process *first_jvm(const tenure_reader *reader);

/* What the figures of that measure are, and are not. */
const char *jvm_caveat(measure by);

/* That it lacks the events for that measure, and how to record them. Free the result. */
char *jvm_lack(const tenure_process *process, measure by);

/* Which of its events about memory are not read; NULL if there is none. */
char *jvm_unread(const tenure_process *process);

/* Why the command has left it out. Free the result. */
char *jvm_left_out(const tenure_process *process);
