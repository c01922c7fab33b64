/* A program inherits its filters through exec, and cannot read them. So a process that a filter has
 * silenced leaves a mark in the environment of the next, if that has anything preloaded. */
#pragma once

#include <alloca.h>
#include <stddef.h>

/* The bytes that a marked copy takes, or 0 if none is needed. */
size_t marked_environment_size(char *const environment[]);
char *const *mark_environment(char *const environment[], char **copy);

/* A macro, since the copy lives in the caller's frame: exec may be called where malloc may not. */
#define PASS_SILENCE_ON(environment)                             \
    do {                                                         \
        size_t size = marked_environment_size(environment);      \
        if (size > 0) {                                          \
            char **copy = alloca(size);                          \
            (environment) = mark_environment(environment, copy); \
        }                                                        \
    } while (0)

void inherit_silence(void);
