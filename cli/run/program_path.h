/* Which file the kernel loads for a command. */
#pragma once

/* The executable that execvp would find for `name`, or its interpreter if it is a script. NULL if
 * there is none. Free the result. */
char *program_path(const char *name);
