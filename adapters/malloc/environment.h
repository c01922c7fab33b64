/* The variables that carry a recording to another program. All but the first four functions are
 * safe after vfork. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Remembers how this process came by the library. Call it before the program can change that. */
void remember_environment(void);

/* The same for a process that was attached to. NULL values are not carried. */
void remember_attachment(const char *path, const char *options, const char *run,
                         const char *only_process);

/* From now on, programs start with the environment that they are given. */
void stop_carrying(void);

/* Undoes EDIT_CARRY, so that the program finds the environment that its parent gave it. */
void restore_environment(void);

/* The library that is carried to other programs, or NULL. */
const char *preloaded_library(void);

typedef enum environment_edit {
    EDIT_NOTHING,
    EDIT_CARRY, /* puts back what is missing, and tenure before other preloaded libraries */
    EDIT_STRIP, /* takes tenure out of LD_PRELOAD */

    /* A program inherits its filters through exec, and cannot read them. So a process that a filter
     * has silenced leaves a mark for the next, if that has anything preloaded. */
    EDIT_MARK_SILENCE,
} environment_edit;

/* The bytes that an edited copy takes, or 0 if it would be the same. */
size_t edited_environment_size(char *const environment[], environment_edit edit);
char *const *edit_environment(char *const environment[], environment_edit edit, void *space);

/* Whether a program that can load the library would join this recording. */
bool carries_recording(char *const environment[]);

void inherit_silence(void);
