/* Starting a program with the recorder preloaded. */
#pragma once

#include <stdbool.h>

/* Where tenure's libraries are installed. Free it. */
char *library_folder(void);

/* Puts the preloaded library and `options` into the environment. Complains if it returns false. */
bool prepare_environment(const char *options, bool with_boehm, bool with_children);

/* Becomes the program. If that fails, complains and returns the exit status. */
int exec_program(char **program);

/* Done every so often while the program runs. */
typedef struct chore {
    void (*carry_out)(void *context);
    void *context;
} chore;

/* Runs the program as a child, passes on the signals that are sent to this process, and waits. If
 * it cannot be started, complains and returns the exit status; otherwise returns 0. */
int supervise(char **program, chore meanwhile, int *pid, int *wait_status);

/* Ends this process by the signal that ended the child, or returns its exit status. */
int exit_like(int wait_status);
