/* A copy-on-write clone of the host, which the host cannot notice: it runs no fork handlers, sends
 * no SIGCHLD, is invisible to wait(), keeps no descriptor and dumps no core. Only the calling
 * thread exists in it, and every lock stays as it was. One thread at a time may use these. */
#pragma once

#include <stdbool.h>

#include "holders/answer.h"
#include "holders/clone_limits.h"

/* All zero while there is no search. */
typedef struct search_clone {
    int pid; /* 0 once it has ended */
    int64_t pause_ns;
    int64_t give_up_ns;
    clone_limits limits;
    uint64_t host_virtual_bytes;
    search_answer *answer; /* NULL if there was no memory for one */
    const char *problem;   /* of the heaps that have no outcome in the answer */
} search_clone;

typedef struct holder_search {
    bool is_pending; /* until a chunk has its answer */
    bool is_unasked, is_at_end;
    int64_t time_ns;
    int heap_count; /* at that time */
    search_clone clone;
} holder_search;

/* Returns NULL, or why a clone could harm the host now. Call it before the next. */
const char *reason_not_to_clone(search_clone *clone, bool host_runs_on);

/* Call with signals blocked. The clone runs `work` for `seconds` at most. */
void clone_start(search_clone *clone, double seconds, void (*work)(void *context), void *context);

/* Whether it has ended by now. */
bool clone_has_ended(search_clone *clone);
void clone_await(search_clone *clone);
