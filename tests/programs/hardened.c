/* Usage: hardened [kill=NUMBER | lack=NUMBER]... COMMAND...
 * Runs the command under seccomp filters that kill it for a system call, as systemd's do, or that
 * answer ENOSYS, as a kernel without that call does. */
#define HOST_PLUGIN
#include "tests/hosts/seccomp.h"

enum { NOT_FOUND = 127 };

int main(int argc, char **argv) {
    for (argv++; strchr(*argv, '='); argv++) {
        answer_call((unsigned)atoi(strchr(*argv, '=') + 1), strncmp(*argv, "kill", 4) == 0
                                                                ? SECCOMP_RET_KILL_PROCESS
                                                                : SECCOMP_RET_ERRNO | ENOSYS);
    }
    execvp(*argv, argv);
    return NOT_FOUND;
}
