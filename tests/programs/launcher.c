/* Usage: launcher FORM PROGRAM [ARGUMENT...]. Starts the program by that call with an empty
 * environment, and ends with its status. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define IS(form) (strcmp(argv[1], form) == 0)

int main(int argc, char **argv) {
    char *none[] = {NULL};
    char **program = argv + 2;
    char *path = program[0];
    pid_t child = 0;
    int status = 0;
    if (IS("inheriting-system")) {
        return WEXITSTATUS(system(path));
    }
    clearenv();
    if (IS("execve")) {
        execve(path, program, none);
    } else if (IS("execv")) {
        execv(path, program);
    } else if (IS("execvp")) {
        execvp(path, program);
    } else if (IS("execvpe")) {
        execvpe(path, program, none);
    } else if (IS("execl")) {
        execl(path, path, program[1], NULL);
    } else if (IS("execle")) {
        execle(path, path, program[1], NULL, none);
    } else if (IS("execlp")) {
        execlp(path, path, program[1], NULL);
    } else if (IS("fexecve")) {
        fexecve(open(path, O_RDONLY), program, none);
    } else if (IS("execveat")) {
        execveat(open(".", O_PATH), path, program, none, 0);
    } else if (IS("syscall")) {
        syscall(SYS_execve, path, program, NULL);
    } else if (IS("posix_spawn")) {
        posix_spawn(&child, path, NULL, NULL, program, none);
    } else if (IS("posix_spawnp")) {
        posix_spawnp(&child, path, NULL, NULL, program, none);
    } else if (IS("system")) {
        return WEXITSTATUS(system(path));
    } else if (IS("popen")) {
        return WEXITSTATUS(pclose(popen(path, "w")));
    } else if ((child = IS("vfork") ? vfork() : fork()) == 0) {
        execve(path, program, none);
        _exit(127);
    }
    return child > 0 && waitpid(child, &status, 0) == child ? WEXITSTATUS(status) : 127;
}
