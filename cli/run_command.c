#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/dump/recorded_process.h"
#include "cli/report/gate.h"
#include "cli/report/report.h"
#include "cli/report/review.h"
#include "cli/run/launch.h"
#include "cli/run/program_obstacle.h"
#include "cli/run/recorder_flags.h"
#include "cli/terminal/terminal.h"
#include "cli/view/write_obstacle.h"
#include "format/run_id.h"
#include "platform/escape_cause.h"
#include "writer/escapes.h"

static const char help[] =
    "Usage: tenure run [-o DIR] [OPTION...] -- PROGRAM [ARGUMENT...]\n\n"
    "Records the program and its children, then prints the report on standard error.\n\n"
    "  -o, --output DIR      where the recording goes (tenure-PROGRAM-PID)\n"
    "  --no-report           for production: become the program, keeping the process "
    "id\n" SAMPLING_HELP
    "  --background WHEN     write from a thread of tenure's: auto, always or never\n"
    "                        (auto: once the program has threads)\n"
    "  --seed N              for sampling (random)\n"
    "  --paths, --no-paths   search for who holds the memory at exit, or never\n"
    "                        (during the run and at exit; with --no-report, only for\n"
    "                        'tenure dump --paths')\n"
    "  --search-deadline TIME  after which that search is given up (60s)\n" GATE_HELP SCOPE_HELP
    "  --no-boehm            leave Boehm's collector unrecorded, and its names undefined\n\n"
    "TENURE_OPTIONS takes the recorder's options, as in interval=64k,rotate=5s,paths. Flags win.\n"
    "Exit status: the program's; 1 if it succeeded and --fail-on matched; 125 if tenure failed;\n"
    "126 if the program cannot be run; 127 if it was not found.\n";

enum { NO_BOEHM = FIRST_OWN_OPTION };

typedef struct run_call {
    recorder_flags flags;
    bool wants_help, skips_boehm, is_default_folder;
    recordable recordable;
    uint64_t run_id;
    report_options options;
    gate limits;
} run_call;

static bool take_options(run_call *call, int argc, char **argv) {
    static const struct option options[] = {RECORDER_OPTIONS, FLAG("no-boehm", NO_BOEHM),
                                            GATE_OPTIONS, LAST_OPTIONS};
    for (int option; (option = next_option(argc, argv, "+:ho:", options)) != OPTION_END;) {
        call->skips_boehm |= option == NO_BOEHM;
        call->wants_help |= option == OPTION_HELP;
        if (option == OPTION_WRONG || !recorder_flags_take(&call->flags, options, option, optarg) ||
            !gate_take_option(&call->limits, &call->options, option, optarg)) {
            return false;
        }
    }
    if (!call->flags.reports && gate_is_set(&call->limits)) {
        complain(
            "--fail-on needs the report: leave out --no-report, or give it to 'tenure report'");
        return false;
    }
    return true;
}

static bool prepare_recording(const run_call *call) {
    char folder[OS_PATH_MAX];
    int error = os_absolute_path(call->flags.checked.directory, folder);
    error = error ? error : os_make_writable_folder(folder);
    if (error) {
        complain("cannot write in %s: %s%s", call->flags.checked.directory, os_error_text(error),
                 call->flags.reports ? "" : "; the program runs unrecorded");
        return false;
    }
    char *no_room = call->flags.reports ? NULL : why_no_room(call->flags.checked.directory);
    if (no_room) {
        complain("%s, so chunks may be lost until it has room", no_room);
        free(no_room);
    }
    list_recording(folder);
    setenv(RUN_VARIABLE, make_phrase("%" PRIu64, call->run_id).text, 1);
    char *options = recorder_flags_list(&call->flags, "", folder);
    bool is_prepared =
        prepare_environment(options, !call->skips_boehm, !call->flags.checked.leaves_out_children);
    free(options);
    return is_prepared;
}

static void remove_unused_folder(const run_call *call) {
    if (call->is_default_folder) {
        rmdir(call->flags.checked.directory); /* which works only if nothing was recorded */
    }
}

/* What a static program starts may be recorded, and must not pass for the whole. */
static void note_own_escape(const run_call *call, const char *program) {
    recording_folder folder = {.run_id = call->run_id};
    if (call->recordable == RECORDABLE_CHILDREN &&
        os_absolute_path(call->flags.checked.directory, folder.root) == 0) {
        escapes_note(&folder, program, escape_wordings[ESCAPE_STATIC].name);
    }
}

static void explain_empty_recording(const char *folder, const char *program,
                                    const report_options *options) {
    char *cause = why_writing_fails(folder);
    if (cause) {
        complain("nothing was recorded: %s", cause);
        free(cause);
    } else if (WIFSIGNALED(options->observed.wait_status)) {
        int signal = WTERMSIG(options->observed.wait_status);
        double ran_s = (double)(options->observed.unix_ns - options->started_after_unix_ns) / 1e9;
        const char *hint =
            ran_s > 0.5 ? "; an idle program writes them only with --background always" : "";
        complain("nothing was recorded: %s was killed (%s) after %s, before its first checkpoint%s",
                 program, strsignal(signal), duration_phrase(ran_s).text,
                 signal == SIGSYS ? "; a seccomp filter must allow tenure's file calls" : hint);
    } else {
        complain("nothing was recorded: %s wrote no checkpoint in %s", program, folder);
    }
}

/* Returns the status that the gate asks for. */
static int report_on(const char *folder, const char *program, const run_call *call) {
    const report_options *options = &call->options;
    view_options plain = {.run_id = call->run_id};
    view source = view_open(folder, &plain);
    report subject;
    report_open(&subject, &source, options);
    if (subject.processes.count > 0) {
        fputc('\n', stderr);
        write_text_report(&subject, stderr);
    } else if (call->recordable == RECORDABLE_ALL) {
        explain_empty_recording(folder, program, options);
    }
    int status = STATUS_OK;
    if (subject.processes.count > 0 && gate_fails(&call->limits, &subject)) {
        status = STATUS_MATCHED;
    } else if (gate_is_set(&call->limits) && (subject.processes.count == 0 || subject.obstacle)) {
        complain("--fail-on fails, since the run was not recorded");
        status = call->limits.fails_on_unchecked ? STATUS_MATCHED : STATUS_RUN_FAILED;
    }
    report_close(&subject);
    view_close(&source);
    return status;
}

static int record_and_report(run_call *call, char **program) {
    observed_end *observed = &call->options.observed;
    call->options.started_after_unix_ns = os_wall_ns();
    review evicted = {.recording = call->flags.checked.directory,
                      .run_id = call->run_id,
                      .limits = &call->limits,
                      .options = &call->options};
    if (gate_is_set(&call->limits)) {
        review_open(&evicted);
    }
    int failure = supervise(program, (chore){review_arrivals, &evicted}, &observed->pid,
                            &observed->wait_status);
    if (failure) {
        review_close(&evicted);
        return failure;
    }
    observed->unix_ns = os_wall_ns();
    remove_unused_folder(call);
    note_own_escape(call, program[0]);
    review_arrivals(&evicted);
    int status = report_on(call->flags.checked.directory, program[0], call);
    review_close(&evicted);
    return observed->wait_status == 0 ? status : exit_like(observed->wait_status);
}

static int carry_out(run_call *call, int argc, char **argv) {
    if (!recorder_flags_begin(&call->flags) || !take_options(call, argc, argv)) {
        return STATUS_RUN_FAILED;
    }
    if (call->wants_help) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    char **program = argv + optind;
    if (!program[0]) {
        complain("run needs a program, as in: tenure run -- ./server --port 80");
        return STATUS_RUN_FAILED;
    }
    call->recordable = check_program(program[0], !call->flags.checked.leaves_out_children);
    if (call->recordable == RECORDABLE_NOTHING && gate_is_set(&call->limits)) {
        complain("--fail-on would have nothing to check, so %s was not run", program[0]);
        return STATUS_RUN_FAILED;
    }
    if (call->recordable == RECORDABLE_NOTHING) {
        return exec_program(program);
    }
    uint64_t outer = parse_run_id(getenv(RUN_VARIABLE));
    call->run_id = call->flags.reports || outer == NO_RUN ? new_run_id(outer) : outer;
    char *folder = call->flags.checked.directory;
    call->is_default_folder = !folder[0];
    if (call->is_default_folder) {
        snprintf(folder, OS_PATH_MAX, "tenure-%.100s-%d", basename(program[0]), getpid());
    }
    /* In production, a full disk must not keep the service from starting. */
    if (!prepare_recording(call) && call->flags.reports) {
        return STATUS_RUN_FAILED;
    }
    if (!call->flags.reports) {
        note_own_escape(call, program[0]);
    }
    int status = call->flags.reports ? record_and_report(call, program) : exec_program(program);
    remove_unused_folder(call);
    return status;
}

int run_command(int argc, char **argv) {
    run_call call = {0};
    int status = carry_out(&call, argc, argv);
    string_list_free(&call.flags.entries);
    string_list_free(&call.options.suppressed);
    return status;
}
