/* Finds a thread that can call the loader and malloc: one that is inside neither, at any depth. */
#pragma once

#include "cli/attach/target.h"
#include "platform/tracing/borrowed_thread.h"

/* Stops threads for a moment each, until one is at such a point, and readies that for calls.
 * Returns NULL, or else the cause, to be freed; the process is then as it was. */
char *borrow_thread(target *self, int deadline_s, borrowed_thread *thread);

/* Of a thread whose `failure` is set. Free it. */
char *why_call_failed(const borrowed_thread *thread);
