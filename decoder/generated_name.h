/* What a line of a perf map says of a function, in each runtime's way of putting it. */
#pragma once

typedef struct generated_name {
    char *function;
    char *file;    /* empty if it is not known */
    unsigned line; /* where the function begins */
} generated_name;

/* `text` has a line for each function that it may be. Free both strings. */
generated_name parse_generated_name(const char *text);
