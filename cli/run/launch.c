#include "cli/run/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/offline/memory.h"
#include "base/phrases.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "options/settings.h"

static void prepend_to_variable(const char *name, const char *entry) {
    const char *old = getenv(name);
    char *joined = old && *old ? format_string("%s:%s", entry, old) : copy_string(entry);
    setenv(name, joined, 1);
    free(joined);
}

/* It is found from this program's own place, so that an installation can be moved. */
char *library_folder(void) {
    char program[OS_PATH_MAX];
    os_read_link("/proc/self/exe", program);
    for (int levels = 0; levels < 2 && strrchr(program, '/'); levels++) {
        *strrchr(program, '/') = '\0';
    }
    return format_string("%s/lib", program);
}

bool prepare_environment(const char *options, bool with_boehm, bool with_children) {
    char *folder = library_folder();
    char *library = format_string("%s/" PRELOAD_LIBRARY, folder);
    bool is_usable = false;
    if (access(library, R_OK) != 0) {
        complain("cannot read %s: %s; was tenure installed by scripts/install?", library,
                 strerror(errno));
    } else if (strpbrk(folder, ":;")) {
        complain("the loader cannot preload from %s: move tenure to a path without ':' or ';'",
                 folder);
    } else {
        /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
        bool has_space = strchr(folder, ' ') != NULL;
        if (has_space) {
            prepend_to_variable("LD_LIBRARY_PATH", folder);
        }
        char *boehm = format_string("%s/" BOEHM_LIBRARY, folder);
        if (with_boehm) {
            prepend_to_variable("LD_PRELOAD", has_space ? BOEHM_LIBRARY : boehm);
        }
        prepend_to_variable("LD_PRELOAD", has_space ? PRELOAD_LIBRARY : library);
        free(boehm);
        prepend_to_variable("ASAN_OPTIONS", ASAN_ALLOWS_PRELOADING);
        setenv(SETTINGS_VARIABLE, options, 1);
        unsetenv(ONLY_PROCESS_VARIABLE);
        if (!with_children) {
            setenv(ONLY_PROCESS_VARIABLE, "", 1); /* for `become` to fill in */
        }
        is_usable = true;
    }
    free(library);
    free(folder);
    return is_usable;
}

static int complain_of_exec(const char *name, int error) {
    complain("cannot run %s: %s", name, strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}

static void become(char **program) {
    const char *only_process = getenv(ONLY_PROCESS_VARIABLE);
    if (only_process && !*only_process) {
        setenv(ONLY_PROCESS_VARIABLE, make_phrase("%d", getpid()).text, 1);
    }
    execvp(program[0], program);
}

int exec_program(char **program) {
    become(program);
    return complain_of_exec(program[0], errno);
}

static int wait_and_forward(int child, const sigset_t *awaited, chore meanwhile) {
    const struct timespec period = {.tv_nsec = 100 * NS_PER_MS};
    int wait_status = 0;
    while (waitpid(child, &wait_status, WNOHANG) == 0) {
        meanwhile.carry_out(meanwhile.context);
        siginfo_t signal;
        /* What the terminal sends, the child gets by itself. */
        if (sigtimedwait(awaited, &signal, &period) > 0 && signal.si_signo != SIGCHLD &&
            signal.si_code != SI_KERNEL && signal.si_pid != child) {
            kill(child, signal.si_signo);
        }
    }
    return wait_status;
}

int supervise(char **program, chore meanwhile, int *pid, int *wait_status) {
    static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited;
    sigset_t usual_mask;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        sigaddset(&awaited, signals[i]);
    }
    sigprocmask(SIG_BLOCK, &awaited, &usual_mask);
    sighandler_t usual_handler = signal(SIGCHLD, SIG_DFL); /* if ignored, no status would come */

    int exec_errors[2];
    if (pipe2(exec_errors, O_CLOEXEC) != 0 || (*pid = fork()) < 0) {
        complain("cannot start %s: %s", program[0], strerror(errno));
        return STATUS_RUN_FAILED;
    }
    int error = 0;
    if (*pid == 0) {
        signal(SIGCHLD, usual_handler);
        sigprocmask(SIG_SETMASK, &usual_mask, NULL);
        become(program);
        error = errno;
        _exit(write(exec_errors[1], &error, sizeof error) < 0 ? STATUS_RUN_FAILED : 0);
    }
    close(exec_errors[1]);
    bool has_failed = read(exec_errors[0], &error, sizeof error) > 0;
    close(exec_errors[0]);
    *wait_status = wait_and_forward(*pid, &awaited, meanwhile);

    /* One that was sent to both must not cut off the report, but a new Ctrl-C may. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    signal(SIGPIPE, SIG_IGN);
    return has_failed ? complain_of_exec(program[0], error) : 0;
}

int exit_like(int wait_status) {
    if (!WIFSIGNALED(wait_status)) {
        return WEXITSTATUS(wait_status);
    }
    int number = WTERMSIG(wait_status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the core that matters is the child's */
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}
