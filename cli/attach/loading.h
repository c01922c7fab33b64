/* Has a borrowed thread load tenure's libraries. */
#pragma once

#include "cli/attach/target.h"
#include "platform/tracing/borrowed_thread.h"

typedef struct library_file {
    char *name, *path;
    bool is_own; /* so the target cannot have it by that name */
} library_file;

typedef struct load_plan {
    LIST(library_file) files; /* each after those that it needs; the preloaded library is last */
    const char *shared_path;  /* of that one, unless the target cannot see or read it */
    uintptr_t open, last_error, make_file, close_file, extra_flags;
} load_plan;

/* Does all that can be done before the thread is stopped. Both return NULL, or else the cause, to
 * be freed. Free the plan in any case. */
char *plan_loading(load_plan *plan, const target *self);
char *load_libraries(load_plan *plan, target *self, borrowed_thread *thread);
void load_plan_free(load_plan *plan);
