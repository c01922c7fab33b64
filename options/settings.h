/* The recorder's options as text: TENURE_OPTIONS, and the flags of `tenure run`. */
#pragma once

#include <stdbool.h>
#include <tenure.h>

#include "platform/os.h"
#include "platform/preloading.h"

/* Chunks and samples share the budget. */
#define MAX_CHUNK_SHARE_OF_BUDGET 0.5

typedef struct settings {
    tenure_options options; /* with the defaults filled in, and the directory kept below */
    char directory[OS_PATH_MAX];
    bool leaves_out_children, leaves_out_python;
    bool searches_early;     /* for holders, now and then during the run */
    uint64_t least_interval; /* after an attach; else 0 */
    char error[256];         /* why a call returned false */
} settings;

void settings_init(settings *target);

/* Takes the fields of `options` that are not zero. */
bool settings_take_struct(settings *target, const tenure_options *options);

/* Sets one option, such as "max-disk" to "1.5 GB". */
bool settings_take_value(settings *target, const char *name, const char *value);

/* Takes a list such as `interval=64k, directory="a, b"`. Later entries win. Spaces, colons and
 * semicolons part them too. Inside double quotes, a backslash takes the next character as it is. */
bool settings_take_list(settings *target, const char *list);

/* Such as "1.5 MB". Negative for anything else. */
double parse_size(const char *text);
double parse_seconds(const char *text); /* the same for a duration, such as "5 min" or "1h30m" */

/* Whether the bytes of a public struct past the `known_size` of this library are all zero, and
 * so ask for nothing that it lacks. No struct has grown yet; the first that does needs its older
 * sizes taken too, with the missing fields as zero. */
bool settings_understands(const void *public_struct, size_t struct_size, size_t known_size);
