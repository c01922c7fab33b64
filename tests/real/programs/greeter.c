/* Prints a line, and then gives the status 7, or with `exec PROGRAM...` becomes that program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    char *line = strdup("ran");
    puts(line);
    free(line);
    fflush(stdout);
    if (argc > 2 && strcmp(argv[1], "exec") == 0) {
        execvp(argv[2], argv + 2);
    }
    return 7;
}
