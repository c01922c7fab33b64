/* Finding where a running process writes its chunks. */
#pragma once

#include "format/layout.h"

/* A process that gives up root hides its mappings, even from its new user. So a recording that root
 * starts is listed in a folder of links, which lasts until the next boot. */
void list_recording(const char *absolute_path);

/* The process as it knows itself, which in a container is by another id. */
process_identity identity_from_inside(int pid);

/* The folder in which the process looks for requests, by its mappings. If those cannot be read, it
 * is sought in `recording`, or if that is NULL in the listed ones. Free the result. Without one,
 * `error` is the negated errno of reading the mappings, or 0 if they show no recording. */
char *find_request_folder(int pid, const char *recording, int *error);

/* Its path, which names no file if the process has written no chunk of that kind. Free it. */
char *newest_chunk(const char *root, process_identity process, request_kind kind);
