/* A process that cannot reach the recording's folder writes in one of its own. A relay, which is a
 * process out here, copies each chunk as it comes, and removes that folder at the end. */
#pragma once

#include "cli/attach/target.h"

/* Where such a process may be able to write, in order; ends in NULL. */
extern const char *const relay_places[];

/* The folder of that run in one of those. Free it. */
char *relay_folder(const char *place, uint64_t run_id);

/* A descriptor of that folder, once the target has made it; else a negative number. */
int relay_find(const target *self, uint64_t run_id);

/* `recording` is an absolute path. False on failure. */
bool relay_start(const target *self, uint64_t run_id, const char *recording);

/* After the last chunk: has the relay of that folder copy the rest, waits for it, and closes the
 * descriptor. False if the chunks are still there, since the relay has gone. */
bool relay_finish(int folder);
