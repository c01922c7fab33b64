/* The calls that start a program. They carry the recording over where that can do no harm, and
 * otherwise leave a note of what escaped. They may run in a signal handler, or after vfork. */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <paths.h>
#include <stdarg.h>
#include <tenure_host.h>

#include "adapters/malloc/environment.h"
#include "adapters/malloc/hooks.h"
#include "base/phrases.h"
#include "platform/os.h"
#include "platform/preloading.h"
#include "platform/program_file.h"

static file_identity own_loader;
static int only_process; /* 0 if children are recorded too */
static bool has_noted_root;
static bool lacks_library; /* it has only a copy in memory */

void prepare_for_exec(void) {
    const char *only = secure_getenv(ONLY_PROCESS_VARIABLE);
    only_process = only ? (int)strtol(only, NULL, 10) : 0;
    if (!tenure_is_silenced()) {
        remember_environment();
        own_loader = program_own_loader();
    }
    restore_environment();
}

void carry_across_exec(const char *library, const char *options, uint64_t run_id,
                       bool leaves_out_children) {
    only_process = leaves_out_children ? os_process_id() : 0;
    own_loader = program_own_loader();
    lacks_library = !library;
    remember_attachment(library, options, make_phrase("%" PRIu64, run_id).text,
                        only_process ? make_phrase("%d", only_process).text : NULL);
}

void note_escape(const char *program, escape_cause cause) {
    tenure_note_escape(program, cause ? escape_wordings[cause].name : NULL);
}

void note_new_root(const char *root) {
    const char *folder = tenure_recording_folder();
    int outer = folder ? os_open(root, O_PATH | O_DIRECTORY) : -1;
    if (outer >= 0) {
        int inner = os_open_in(outer, folder + 1, O_PATH | O_DIRECTORY);
        has_noted_root = inner < 0;
        note_escape(program_invocation_short_name, inner < 0 ? ESCAPE_CHANGED_ROOT : ESCAPE_NONE);
        os_close(inner);
        os_close(outer);
    }
}

void withdraw_new_root(void) {
    if (has_noted_root) {
        note_escape(program_invocation_short_name, ESCAPE_NONE);
    }
}

/* One call */

typedef enum launcher { EXECVE, EXECVEAT, FEXECVE, EXECVPE, SPAWN, SPAWNP } launcher;

typedef struct launch {
    launcher by;
    const char *path;
    char *const *arguments;
    char *const *environment;
    int file, flags;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} launch;

/* Returns an errno, or 0. */
static int forward(const launch *call, char *const environment[]) {
    switch (call->by) {
    case EXECVE:
        return next.execve(call->path, call->arguments, environment) ? errno : 0;
    case EXECVEAT:
        return next.execveat(call->file, call->path, call->arguments, environment, call->flags)
                   ? errno
                   : 0;
    case FEXECVE:
        return next.fexecve(call->file, call->arguments, environment) ? errno : 0;
    case EXECVPE:
        return next.execvpe(call->path, call->arguments, environment) ? errno : 0;
    default:
        return (call->by == SPAWN ? next.posix_spawn : next.posix_spawnp)(
            call->child, call->path, call->actions, call->attributes, call->arguments, environment);
    }
}

/* The copy must be on the stack: after vfork, a mapping would stay in the parent. */
static bool fits_on_stack(size_t size) {
    enum { SMALL = 16 << 10, MAIN_STACK = 1 << 20 };
    return size <= SMALL || libc_main_frames_end() - ((uintptr_t)&size - size) < MAIN_STACK;
}

static int forward_edited(const launch *call, environment_edit edit, const char *program) {
    size_t size = edited_environment_size(call->environment, edit);
    if (size == 0) {
        return forward(call, call->environment);
    }
    int error = edit == EDIT_CARRY && !fits_on_stack(size)
                    ? E2BIG
                    : forward(call, edit_environment(call->environment, edit, alloca(size)));
    if (error != E2BIG || edit != EDIT_CARRY) {
        return error;
    }
    if (!carries_recording(call->environment)) {
        note_escape(program, ESCAPE_LARGE_ENVIRONMENT);
    }
    return forward(call, call->environment);
}

/* What to do about a program */

typedef struct launch_plan {
    environment_edit edit;
    escape_cause escape;
} launch_plan;

/* The first call answers for the user's rights after exec, and the second for a sandbox. */
static bool is_readable(const char *path) {
    int file = os_access(path, R_OK) == 0 ? os_open(path, O_RDONLY) : -EACCES;
    if (file >= 0) {
        os_close(file);
    }
    return file != -EACCES;
}

static launch_plan plan_for(const program_file *program, char *const environment[]) {
    if (program->obstacle == ESCAPE_STATIC) { /* it ignores the variables, and hands them on */
        return (launch_plan){EDIT_NOTHING, ESCAPE_STATIC};
    }
    if (program->obstacle || !is_readable(preloaded_library())) {
        return (launch_plan){EDIT_STRIP, program->obstacle ?: ESCAPE_NO_LIBRARY};
    }
    /* Another C library may be too old for this library, and its loader would then give up. */
    if (!own_loader.inode || memcmp(&program->loader, &own_loader, sizeof own_loader) != 0) {
        return (launch_plan){EDIT_NOTHING,
                             carries_recording(environment) ? ESCAPE_NONE : ESCAPE_UNKNOWN_LOADER};
    }
    withdraw_new_root(); /* if the folder can be reached after all, as in a sandbox's second root */
    return (launch_plan){EDIT_CARRY, ESCAPE_NONE};
}

static bool is_left_out(bool is_child) {
    return only_process && (is_child || only_process != os_process_id());
}

enum { DESCRIPTOR_PATH_SIZE = sizeof(phrase) };

static bool is_by_descriptor(const launch *call) {
    return call->by == FEXECVE ||
           (call->by == EXECVEAT && call->file != AT_FDCWD && call->path[0] != '/');
}

/* `path` has room for what program_path_size says, and DESCRIPTOR_PATH_SIZE. */
static void locate(const launch *call, char *path) {
    if (call->by == EXECVPE || call->by == SPAWNP) {
        path[0] = program_find(call->path, path) ? path[0] : '\0';
        return;
    }
    if (is_by_descriptor(call)) {
        path = stpcpy(path,
                      make_phrase("/proc/self/fd/%d%s", call->file, *call->path ? "/" : "").text);
    }
    *(char *)mempcpy(path, call->path, strnlen(call->path, OS_PATH_MAX)) = '\0';
}

static int examine_and_forward(const launch *call) {
    bool spawns = call->by >= SPAWN;
    bool searches = call->by == EXECVPE || call->by == SPAWNP;
    char *path = alloca(searches ? program_path_size(call->path)
                                 : strnlen(call->path, OS_PATH_MAX) + DESCRIPTOR_PATH_SIZE);
    locate(call, path);
    program_file program;
    program_examine(path, &program);

    /* Shells try each folder of PATH in turn, and a chunk for each miss would be slow. A spawned
     * child may change its folder first, and a descriptor cannot be examined without /proc. */
    bool may_run = program.can_run || spawns || is_by_descriptor(call);
    launch_plan plan = is_left_out(spawns)              ? (launch_plan){EDIT_STRIP, ESCAPE_NONE}
                       : may_run && preloaded_library() ? plan_for(&program, call->environment)
                       : may_run && lacks_library ? (launch_plan){EDIT_NOTHING, ESCAPE_NO_LIBRARY}
                                                  : (launch_plan){EDIT_NOTHING, ESCAPE_NONE};
    const char *name = program.interpreter[0] ? program.interpreter
                       : is_by_descriptor(call) && call->arguments && call->arguments[0]
                           ? call->arguments[0]
                           : path;
    if (spawns) {
        int error = forward_edited(call, plan.edit, name);
        if (!error && plan.escape) {
            note_escape(name, plan.escape);
        }
        return error;
    }
    if (plan.escape) {
        note_escape(name, plan.escape);
    }
    if (may_run) {
        tenure_process_ending(TENURE_ENDING_EXEC);
    }
    int error = forward_edited(call, plan.edit, name);
    if (may_run) {
        tenure_process_ending(TENURE_ENDING_CALLED_OFF);
    }
    if (plan.escape) {
        note_escape(name, ESCAPE_NONE);
    }
    return error;
}

static int start_program(const launch *call) {
    set_up_adapter();
    return tenure_is_silenced() ? forward_edited(call, EDIT_MARK_SILENCE, NULL)
           : os_is_readable((uintptr_t)call->path & ~(uintptr_t)7)
               ? examine_and_forward(call)
               : forward(call, call->environment);
}

static int exec(const launch *call) {
    errno = start_program(call);
    return -1;
}

/* The hooks */

#define LAUNCH(launcher, ...) \
    (&(launch){launcher, .arguments = arguments, .environment = environment, __VA_ARGS__})

INTERPOSED int execve(const char *path, char *const arguments[], char *const environment[]) {
    return exec(LAUNCH(EXECVE, .path = path));
}

INTERPOSED int execveat(int folder, const char *path, char *const arguments[],
                        char *const environment[], int flags) {
    return exec(LAUNCH(EXECVEAT, .path = path, .file = folder, .flags = flags));
}

INTERPOSED int fexecve(int file, char *const arguments[], char *const environment[]) {
    return exec(LAUNCH(FEXECVE, .path = "", .file = file));
}

INTERPOSED int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    return exec(LAUNCH(EXECVPE, .path = name));
}

#define DEFINE_SPAWN(name, launcher)                                                               \
    INTERPOSED int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions, \
                        const posix_spawnattr_t *attributes, char *const arguments[],              \
                        char *const environment[]) {                                               \
        return start_program(LAUNCH(launcher, .path = path, .child = child, .actions = actions,    \
                                    .attributes = attributes));                                    \
    }

DEFINE_SPAWN(posix_spawn, SPAWN)
DEFINE_SPAWN(posix_spawnp, SPAWNP)

/* These two spawn past any hook, with an environment that other threads may be reading. */

static void note_shell(void) {
    set_up_adapter();
    if ((preloaded_library() || lacks_library) && !only_process && !carries_recording(environ)) {
        note_escape(_PATH_BSHELL, ESCAPE_SHELL);
    }
}

INTERPOSED int system(const char *command) {
    note_shell();
    return next.system(command);
}

INTERPOSED FILE *popen(const char *command, const char *mode) {
    note_shell();
    return next.popen(command, mode);
}

/* libc's other forms call execve internally, past its hook, so each is built on those above. */

INTERPOSED int execv(const char *path, char *const arguments[]) {
    return execve(path, arguments, environ);
}

INTERPOSED int execvp(const char *name, char *const arguments[]) {
    return execvpe(name, arguments, environ);
}

static int exec_listed(__typeof__(execve) *execute, const char *path, const char *first,
                       va_list rest, bool lists_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counting, const char *)) {
        count++;
    }
    va_end(counting);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) {
        arguments[i] = va_arg(rest, char *);
    }
    return execute(path, arguments, lists_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_LISTED_EXEC(name, execute, lists_environment)                     \
    INTERPOSED int name(const char *path, const char *first, ...) {              \
        va_list rest;                                                            \
        va_start(rest, first);                                                   \
        int result = exec_listed(execute, path, first, rest, lists_environment); \
        va_end(rest);                                                            \
        return result;                                                           \
    }

DEFINE_LISTED_EXEC(execl, execve, false)
DEFINE_LISTED_EXEC(execle, execve, true)
DEFINE_LISTED_EXEC(execlp, execvpe, false)
