#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/offline/text.h"
#include "cli/commands.h"
#include "cli/dump/recorded_process.h"
#include "cli/report/gate.h"
#include "cli/report/report.h"
#include "cli/report/review.h"
#include "cli/run/launch.h"
#include "cli/run/program_obstacle.h"
#include "cli/terminal/arguments.h"
#include "cli/terminal/terminal.h"
#include "cli/view/write_obstacle.h"
#include "format/run_id.h"
#include "options/settings.h"
#include "platform/escape_cause.h"
#include "writer/escapes.h"

static const char help[] =
    "Usage: tenure run [-o DIR] [OPTION...] -- PROGRAM [ARGUMENT...]\n\n"
    "Records the program and its children, then prints the report on standard error.\n\n"
    "  -o, --output DIR      where the recording goes (tenure-PROGRAM-PID)\n"
    "  --no-report           for production: become the program, keeping the process id\n"
    "  --budget PERCENT      of one core, for recording (5; with --no-report, 0.5)\n"
    "  --interval SIZE|auto  mean bytes between samples; 1 takes all (auto: follow the budget)\n"
    "  --rotate TIME|auto    between checkpoints (auto: a twentieth of the age, up to 10s to 30s)\n"
    "  --max-disk SIZE       for the recording; old chunks are pruned (64M)\n"
    "  --max-memory SIZE     for the recorder, in each process (32M)\n"
    "  --background WHEN     write from a thread of tenure's: auto, always or never\n"
    "                        (auto: once the program has threads)\n"
    "  --seed N              for sampling (random)\n"
    "  --paths, --no-paths   search for who holds the memory at exit, or never\n"
    "                        (during the run and at exit; with --no-report, only for\n"
    "                        'tenure dump --paths')\n"
    "  --search-deadline TIME  after which that search is given up (60s)\n" GATE_HELP
    "  --locks               measure waits for mutexes and read-write locks, for 'tenure locks'\n"
    "  --long-wait TIME      from which a wait is also kept as an event of its own (1ms)\n"
    "  --no-children         record that one process, across its execs\n"
    "  --no-python           leave CPython's objects and frames out\n"
    "  --no-boehm            leave Boehm's collector unrecorded, and its names undefined\n\n"
    "TENURE_OPTIONS takes the recorder's options, as in interval=64k,rotate=5s,paths. Flags win.\n"
    "Exit status: the program's; 1 if it succeeded and --fail-on matched; 125 if tenure failed;\n"
    "126 if the program cannot be run; 127 if it was not found.\n";

enum { OUTPUT = 'o', NO_REPORT = 256, NO_BOEHM };

/* These are the recorder's settings of the same names. */
enum {
    BUDGET = NO_BOEHM + 1,
    INTERVAL,
    ROTATE,
    MAX_DISK,
    MAX_MEMORY,
    BACKGROUND,
    SEED,
    SEARCH_DEADLINE,
    PATHS,
    NO_PATHS,
    NO_CHILDREN,
    NO_PYTHON,
    LOCKS,
    LONG_WAIT
};

typedef struct run_call {
    string_list entries; /* for TENURE_OPTIONS, from the flags */
    bool reports, wants_help, skips_boehm, is_default_folder;
    recordable recordable;
    uint64_t run_id;
    settings checked; /* its directory is empty until one is named */
    report_options options;
    gate limits;
} run_call;

static bool take_setting(run_call *call, const char *name, char *value) {
    const char *plain = value ? trimmed(value) : "";
    if (!settings_take_value(&call->checked, name, plain)) {
        complain("--%s", call->checked.error);
        return false;
    }
    APPEND(call->entries) = format_string("%s%s%s", name, value ? "=" : "", plain);
    return true;
}

static bool take_options(run_call *call, int argc, char **argv) {
    static const struct option options[] = {
        VALUED("budget", BUDGET),
        VALUED("interval", INTERVAL),
        VALUED("rotate", ROTATE),
        VALUED("max-disk", MAX_DISK),
        VALUED("max-memory", MAX_MEMORY),
        VALUED("background", BACKGROUND),
        VALUED("seed", SEED),
        VALUED("search-deadline", SEARCH_DEADLINE),
        FLAG("paths", PATHS),
        FLAG("no-paths", NO_PATHS),
        FLAG("no-children", NO_CHILDREN),
        FLAG("no-python", NO_PYTHON),
        FLAG("locks", LOCKS),
        VALUED("long-wait", LONG_WAIT),
        VALUED("output", OUTPUT),
        FLAG("no-report", NO_REPORT),
        FLAG("no-boehm", NO_BOEHM),
        GATE_OPTIONS,
        LAST_OPTIONS,
    };
    for (int option; (option = next_option(argc, argv, "+:ho:", options)) != OPTION_END;) {
        call->reports &= option != NO_REPORT;
        call->skips_boehm |= option == NO_BOEHM;
        call->wants_help |= option == OPTION_HELP;
        if (option == OUTPUT && !settings_take_value(&call->checked, "directory", optarg)) {
            complain("%s", call->checked.error);
            return false;
        }
        bool is_setting = option >= BUDGET && option <= LONG_WAIT;
        if (option == OPTION_WRONG ||
            !gate_take_option(&call->limits, &call->options, option, optarg) ||
            (is_setting && !take_setting(call, option_name(options, option), optarg))) {
            return false;
        }
    }
    if (!call->reports && gate_is_set(&call->limits)) {
        complain(
            "--fail-on needs the report: leave out --no-report, or give it to 'tenure report'");
        return false;
    }
    return true;
}

/* Later entries win: the form's default, then the user's variable, then the flags. */
static char *options_for_program(const run_call *call, const char *inherited, const char *folder) {
    text_builder builder;
    FILE *out = text_begin(&builder);
    fprintf(out, "%s%s%s", call->reports ? "budget=5,paths,early-paths," : "", inherited,
            *inherited ? "," : "");
    for (size_t i = 0; i < call->entries.count; i++) {
        fprintf(out, "%s,", call->entries.items[i]);
    }
    fputs("directory=\"", out);
    for (; *folder; folder++) {
        fprintf(out, "%s%c", strchr("\"\\", *folder) ? "\\" : "", *folder);
    }
    fputc('"', out);
    return text_end(&builder);
}

static bool prepare_recording(const run_call *call, const char *inherited) {
    char folder[OS_PATH_MAX];
    int error = os_absolute_path(call->checked.directory, folder);
    error = error ? error : os_make_writable_folder(folder);
    if (error) {
        complain("cannot write in %s: %s%s", call->checked.directory, os_error_text(error),
                 call->reports ? "" : "; the program runs unrecorded");
        return false;
    }
    char *no_room = call->reports ? NULL : why_no_room(call->checked.directory);
    if (no_room) {
        complain("%s, so chunks may be lost until it has room", no_room);
        free(no_room);
    }
    list_recording(folder);
    setenv(RUN_VARIABLE, make_phrase("%" PRIu64, call->run_id).text, 1);
    char *options = options_for_program(call, inherited, folder);
    bool is_prepared =
        prepare_environment(options, !call->skips_boehm, !call->checked.leaves_out_children);
    free(options);
    return is_prepared;
}

static void remove_unused_folder(const run_call *call) {
    if (call->is_default_folder) {
        rmdir(call->checked.directory); /* which works only if nothing was recorded */
    }
}

/* What a static program starts may be recorded, and must not pass for the whole. */
static void note_own_escape(const run_call *call, const char *program) {
    recording_folder folder = {.run_id = call->run_id};
    if (call->recordable == RECORDABLE_CHILDREN &&
        os_absolute_path(call->checked.directory, folder.root) == 0) {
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
    review evicted = {.recording = call->checked.directory,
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
    int status = report_on(call->checked.directory, program[0], call);
    review_close(&evicted);
    return observed->wait_status == 0 ? status : exit_like(observed->wait_status);
}

static int carry_out(run_call *call, int argc, char **argv) {
    const char *inherited = getenv(SETTINGS_VARIABLE);
    inherited = inherited ? inherited : "";
    if (!settings_take_list(&call->checked, inherited)) {
        complain("in " SETTINGS_VARIABLE ", %s", call->checked.error);
        return STATUS_RUN_FAILED;
    }
    if (!take_options(call, argc, argv)) {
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
    call->recordable = check_program(program[0], !call->checked.leaves_out_children);
    if (call->recordable == RECORDABLE_NOTHING && gate_is_set(&call->limits)) {
        complain("--fail-on would have nothing to check, so %s was not run", program[0]);
        return STATUS_RUN_FAILED;
    }
    if (call->recordable == RECORDABLE_NOTHING) {
        return exec_program(program);
    }
    uint64_t outer = parse_run_id(getenv(RUN_VARIABLE));
    call->run_id = call->reports || outer == NO_RUN ? new_run_id(outer) : outer;
    char *folder = call->checked.directory;
    call->is_default_folder = !folder[0];
    if (call->is_default_folder) {
        snprintf(folder, OS_PATH_MAX, "tenure-%.100s-%d", basename(program[0]), getpid());
    }
    /* In production, a full disk must not keep the service from starting. */
    if (!prepare_recording(call, inherited) && call->reports) {
        return STATUS_RUN_FAILED;
    }
    if (!call->reports) {
        note_own_escape(call, program[0]);
    }
    int status = call->reports ? record_and_report(call, program) : exec_program(program);
    remove_unused_folder(call);
    return status;
}

int run_command(int argc, char **argv) {
    run_call call = {.reports = true};
    int status = carry_out(&call, argc, argv);
    string_list_free(&call.entries);
    string_list_free(&call.options.suppressed);
    return status;
}
