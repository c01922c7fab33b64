/* Keeps the answer of a run's gate apart from the disk cap. While a review is open, the recorders
 * move the processes that they evict into its folder. It judges them there, and deletes all but the
 * worst, which thus reaches the report. */
#pragma once

#include "cli/report/gate.h"

typedef struct review {
    const char *recording;
    uint64_t run_id;
    const gate *limits;
    report_options *options; /* whose `reviewed` it adds to */
    char *folder, *batch;    /* NULL unless it is open */
    int mark;
} review;

/* Set the first four fields. If this fails, evicted processes are deleted and counted as unjudged.
 */
void review_open(review *self);

/* Call often, with the review. */
void review_arrivals(void *context);

/* After the report. Puts the worst process back among the others. */
void review_close(review *self);
