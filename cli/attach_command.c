#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "cli/attach/attaching.h"
#include "cli/attach/detaching.h"
#include "cli/attach/obstacles.h"
#include "cli/attach/relay.h"
#include "cli/commands.h"
#include "cli/dump/recorded_process.h"
#include "cli/report/gate.h"
#include "cli/terminal/terminal.h"
#include "cli/view/write_obstacle.h"

static const char help[] =
    "Usage: tenure attach PID [-o DIR] [--for DURATION] [OPTION...]\n\n"
    "Records a running process, and those that it starts, until the time is over or Ctrl-C. Then "
    "it\n"
    "detaches, and prints the report on standard error. It takes the permission to trace the "
    "process.\n\n"
    "  -o, --output DIR      where the recording goes (tenure-PROGRAM-PID)\n"
    "  --for DURATION        such as 60s or 5min (until Ctrl-C)\n"
    "  --no-report           for production: leave it recording until 'tenure detach', and "
    "return\n" SAMPLING_HELP
    "  --background WHEN     write from a thread of tenure's: auto, always or never\n"
    "                        (always; with --no-report, auto: once the program has threads)\n"
    "  --seed N              for sampling (random)\n"
    "  --paths, --no-paths   search for who holds the memory at the end, or never\n"
    "                        (meanwhile and at the end; with --no-report, only for\n"
    "                        'tenure dump --paths')\n"
    "  --search-deadline TIME  after which that search is given up (60s)\n" GATE_HELP SCOPE_HELP
    "\n"
    "TENURE_OPTIONS takes the recorder's options, as in interval=64k,rotate=5s,paths. Flags win.\n"
    "Exit status: 0; 1 if --fail-on matched; 2 for a wrong call; 3 if it could not attach or\n"
    "detach, or nothing was recorded.\n";

enum { FOR = FIRST_OWN_OPTION };

typedef struct attach_call {
    recorder_flags flags;
    double seconds; /* infinite unless it was given */
    bool wants_help, is_default_folder;
    report_options options;
    gate limits;
    target process;
    attachment made;
} attach_call;

static bool take_options(attach_call *call, int argc, char **argv) {
    static const struct option options[] = {RECORDER_OPTIONS, VALUED("for", FOR), GATE_OPTIONS,
                                            LAST_OPTIONS};
    /* Other tools have -p before the pid. */
    for (int option; (option = next_option(argc, argv, ":hpo:", options)) != OPTION_END;) {
        call->wants_help |= option == OPTION_HELP;
        if (option == FOR && !((call->seconds = parse_seconds(trimmed(optarg))) > 0)) {
            complain("--for is '%s', but must be a duration above zero, such as 60s or 5min",
                     optarg);
            return false;
        }
        if (option == OPTION_WRONG || !recorder_flags_take(&call->flags, options, option, optarg) ||
            !gate_take_option(&call->limits, &call->options, option, optarg)) {
            return false;
        }
    }
    if (!call->flags.reports && (gate_is_set(&call->limits) || isfinite(call->seconds))) {
        complain("%s", isfinite(call->seconds)
                           ? "--for needs tenure to wait: leave out --no-report, or end the "
                             "recording with 'tenure detach'"
                           : "--fail-on needs the report: leave out --no-report, or give it to "
                             "'tenure report'");
        return false;
    }
    return true;
}

/* Attaching */

static char *make_folder(attach_call *call) {
    char *folder = call->flags.checked.directory;
    call->is_default_folder = !folder[0];
    if (call->is_default_folder) {
        snprintf(folder, OS_PATH_MAX, "tenure-%s-%d", call->process.status.name,
                 call->process.process.pid);
        for (char *each = folder; *each; each++) { /* a process chooses its own name */
            *each = (char)(*each == '/' || (unsigned char)*each <= ' ' ? '_' : *each);
        }
    }
    int error = os_absolute_path(folder, call->made.folder);
    error = error ? error : os_make_writable_folder(call->made.folder);
    return error ? format_string("cannot write in %s: %s", folder, os_error_text(error)) : NULL;
}

static bool attach(attach_call *call, int pid) {
    call->made.run_id = new_run_id(NO_RUN);
    char *cause = open_for_tracing(&call->process, pid);
    cause = cause ? cause : why_not_recordable(&call->process);
    cause = cause ? cause : make_folder(call);
    show_progress(cause ? NULL : "Waiting for a safe point");
    cause = cause ? cause : attach_to(&call->process, &call->flags, &call->made);
    show_progress(NULL);
    if (!cause) {
        list_recording(call->made.folder);
        return true;
    }
    complain("cannot attach to process %d: %s", pid, cause);
    free(cause);
    if (call->is_default_folder) {
        rmdir(call->made.folder);
    }
    return false;
}

static void announce(const attach_call *call, id_list children) {
    int pid = call->process.process.pid;
    phrase until = !call->flags.reports ? make_phrase("until 'tenure detach %d'", pid)
                   : isfinite(call->seconds)
                       ? make_phrase("for %s", duration_phrase(call->seconds).text)
                       : make_phrase("until Ctrl-C");
    int inner_pid = identity_from_inside(pid).pid;
    complain("attached to %s (pid %d%s) with a pause of %s; recording in %s %s",
             call->process.status.name, pid,
             inner_pid == pid ? "" : make_phrase(", and %d in its container", inner_pid).text,
             fine_duration_phrase(call->made.pause_s).text, call->flags.checked.directory,
             until.text);
    if (children.count > 0 && !call->flags.checked.leaves_out_children) {
        complain("it has %zu child%s from before, such as %s (pid %d), which %s not recorded; each "
                 "takes an attach of its own",
                 children.count, children.count == 1 ? "" : "ren",
                 status_of_thread(children.items[0]).name, children.items[0],
                 children.count == 1 ? "is" : "are");
    }
}

/* Waiting */

/* After an exec, the addresses in it are others. */
static bool is_still_recorded(attach_call *call) {
    target *self = &call->process;
    process_identity process = self->process;
    if (process_is_running(process) && !target_attachment(self).version) {
        target_close(self);
        target_open(self, process.pid);
        self->process = process;
        return true;
    }
    attachment_state state = target_state(self);
    return process_is_running(process) && (state == ATTACHMENT_ON || state == ATTACHMENT_CHANGING);
}

static void await_end(attach_call *call, const sigset_t *endings) {
    const double period_s = 0.1;
    int64_t start_ns = os_monotonic_ns();
    while (is_still_recorded(call)) {
        double left_s = call->seconds - (double)(os_monotonic_ns() - start_ns) / NS_PER_S;
        struct timespec pause = {.tv_nsec = (long)(fmin(left_s, period_s) * NS_PER_S)};
        if (left_s <= 0 || sigtimedwait(endings, NULL, &pause) > 0) {
            return;
        }
    }
}

/* Under nohup, the end of the terminal is none for the recording. */
static sigset_t block_endings(void) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    struct sigaction on_hang_up;
    if (sigaction(SIGHUP, NULL, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN) {
        sigaddset(&endings, SIGHUP);
    }
    sigprocmask(SIG_BLOCK, &endings, NULL);
    signal(SIGPIPE, SIG_IGN);
    return endings;
}

static bool record_and_detach(attach_call *call, const sigset_t *endings) {
    target *self = &call->process;
    int pid = self->process.pid;
    run_members members = members_beside(self);
    int relayed = relay_find(self, call->made.run_id);
    await_end(call, endings);
    show_progress("Searching for holders, and detaching");
    bool is_ours = is_still_recorded(call) && target_attachment(self).run_id == call->made.run_id;
    char *cause = is_ours ? detach_from(self) : NULL;
    bool is_done = !cause && detach_members(&members, &(size_t){0});
    show_progress(NULL);
    if (cause) {
        complain("cannot detach from process %d: %s", pid, cause);
        complain("it may still be recording; 'tenure detach %d' tries again", pid);
    }
    if (relayed >= 0 && is_done && !relay_finish(relayed)) {
        complain("not all chunks were copied; they are in /proc/%d/root%s", pid, members.folder);
    }
    free(cause);
    return is_done;
}

/* The report */

static int report_on(attach_call *call) {
    const char *folder = call->flags.checked.directory;
    view_options plain = {.run_id = call->made.run_id};
    string_list files = files_out_of_sight(&call->process);
    for (size_t i = 0; i <= files.count; i++) {
        APPEND(plain.debug_folders) = i < files.count ? files.items[i] : NULL;
    }
    view source = view_open(folder, &plain);
    report subject;
    report_open(&subject, &source, &call->options);
    int status = STATUS_NO_RESULT;
    if (subject.processes.count > 0) {
        fputc('\n', stderr);
        write_text_report(&subject, stderr);
        status = gate_fails(&call->limits, &subject) ? STATUS_MATCHED : STATUS_OK;
    } else {
        char *cause = why_writing_fails(folder);
        complain("nothing was recorded: %s", cause ? cause : "the process wrote no checkpoint");
        free(cause);
    }
    report_close(&subject);
    view_close(&source);
    free(plain.debug_folders.items);
    string_list_free(&files);
    return status;
}

static int carry_out(attach_call *call, int argc, char **argv) {
    if (!recorder_flags_begin(&call->flags) || !take_options(call, argc, argv)) {
        return STATUS_WRONG_CALL;
    }
    if (call->wants_help) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    int pid = only_pid(argc, argv);
    if (!pid) {
        return STATUS_WRONG_CALL;
    }
    sigset_t endings = block_endings();
    id_list children = children_of(pid);
    bool is_attached = attach(call, pid);
    if (is_attached) {
        announce(call, children);
    }
    free(children.items);
    if (!is_attached || !call->flags.reports) {
        return is_attached ? STATUS_OK : STATUS_NO_RESULT;
    }
    bool has_detached = record_and_detach(call, &endings);

    /* A second Ctrl-C must not leave it attached, but a later one may cut off the report. */
    while (sigtimedwait(&endings, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_UNBLOCK, &endings, NULL);
    int status = report_on(call);
    return status == STATUS_OK && !has_detached ? STATUS_NO_RESULT : status;
}

int attach_command(int argc, char **argv) {
    attach_call call = {.seconds = INFINITY, .process.memory = -1};
    int status = carry_out(&call, argc, argv);
    target_close(&call.process);
    string_list_free(&call.flags.entries);
    string_list_free(&call.options.suppressed);
    return status;
}
