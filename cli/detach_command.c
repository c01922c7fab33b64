#include "cli/attach/detaching.h"
#include "cli/attach/obstacles.h"
#include "cli/attach/relay.h"
#include "cli/commands.h"
#include "cli/terminal/arguments.h"
#include "cli/terminal/terminal.h"

static const char help[] =
    "Usage: tenure detach PID\n\n"
    "Has a recorded process write a last chunk and stop recording, with the processes that it has\n"
    "started since. They all run on. It takes the permission to trace them.\n\n"
    "Exit status: 0; 2 for a wrong call; 3 if the process was not being recorded, or still is.\n";

static int detach_with_children(target *self) {
    int pid = self->process.pid;
    run_members members = members_beside(self);
    int relayed = relay_find(self, members.run_id);
    show_progress("Waiting for the last chunk");
    char *cause = detach_from(self);
    size_t others = 0;
    bool is_done = !cause && detach_members(&members, &others);
    show_progress(NULL);
    if (cause) {
        complain("cannot detach from process %d: %s", pid, cause);
        free(cause);
        return STATUS_NO_RESULT;
    }
    if (relayed >= 0 && is_done && !members.ancestor && !relay_finish(relayed)) {
        complain("not all chunks were copied; they are in /proc/%d/root%s", pid, members.folder);
    }
    complain("detached from %s (pid %d)%s", self->status.name, pid,
             others ? make_phrase(", and from %zu that it had started", others).text : "");
    return is_done ? STATUS_OK : STATUS_NO_RESULT;
}

int detach_command(int argc, char **argv) {
    static const struct option options[] = {LAST_OPTIONS};
    int option = next_option(argc, argv, ":h", options);
    if (option == OPTION_HELP) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    int pid = option == OPTION_END ? only_pid(argc, argv) : 0;
    if (!pid) {
        return STATUS_WRONG_CALL;
    }
    target self;
    char *cause = open_for_tracing(&self, pid);
    cause = cause ? cause : why_not_detachable(&self);
    int status = cause ? STATUS_NO_RESULT : detach_with_children(&self);
    if (cause) {
        complain("cannot detach from process %d: %s", pid, cause);
    }
    free(cause);
    target_close(&self);
    return status;
}
