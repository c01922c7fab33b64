#include <errno.h>
#include <fcntl.h>
#include <tenure_reader.h>
#include <unistd.h>

#include "base/offline/memory.h"
#include "cli/commands.h"
#include "cli/dump/recorded_process.h"
#include "cli/terminal/arguments.h"
#include "cli/terminal/terminal.h"
#include "cli/view/write_obstacle.h"

enum { TIMEOUT_S = 5, SEARCH_TIMEOUT_S = 65, POLL_US = 25000 };
enum { PATHS = 256, RECORDING };

static const char help[] =
    "Usage: tenure dump PID [OPTION...]\n\n"
    "Has a recorded process write a chunk now, waits for it, and prints its path.\n"
    "A process with one thread answers only while it allocates, unless it was started with\n"
    "--background always.\n\n"
    "  --paths          search for who holds the memory first. The process pauses only while it\n"
    "                   is cloned\n"
    "  --recording DIR  where it records, for a process whose mappings you may not read\n\n"
    "Exit status: 0; 2 for a wrong call; 3 if no chunk was written, or no heap could be "
    "searched.\n";

typedef struct dump_call {
    request_kind kind;
    const char *recording;     /* NULL unless the user named it */
    process_identity process;  /* as seen from here */
    process_identity own_name; /* as its files have it */
    char *root;
} dump_call;

static bool find_root(dump_call *call) {
    int error = 0;
    int pid = call->process.pid;
    free(call->root);
    call->root = find_request_folder(pid, call->recording, &error);
    if (!call->root && error == -EACCES) {
        complain("cannot look at process %d: %s%s", pid, strerror(-error),
                 call->recording ? "; it has no chunk that you can read in that recording"
                                 : "; if it changed to your user, give --recording DIR");
    } else if (!call->root && error) {
        complain("cannot look at process %d: %s", pid, strerror(-error));
    } else if (!call->root) {
        complain("process %d is not being recorded; start it with 'tenure run'", pid);
    }
    return call->root != NULL;
}

/* A process whose folder was moved or deleted makes it again when it next looks for requests. */
static bool has_left_root(const dump_call *call) {
    char *now = find_request_folder(call->process.pid, call->recording, &(int){0});
    bool has_left = now && strcmp(now, call->root) != 0;
    free(now);
    return has_left;
}

typedef enum answer { ANSWERED, UNANSWERED, MOVED, REFUSED } answer;

static answer ask(const dump_call *call, int64_t deadline_ns) {
    char *request =
        format_string("%s/%s", call->root, request_name(call->own_name, call->kind).text);
    int file = open(request, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    answer result = file >= 0 || errno == ENOENT ? UNANSWERED : REFUSED;
    if (result == REFUSED) {
        complain("cannot leave a request in %s: %s", call->root, strerror(errno));
    }
    while (result == UNANSWERED && process_is_running(call->process) &&
           os_monotonic_ns() < deadline_ns) {
        usleep(POLL_US);
        bool is_taken = file >= 0 && access(request, F_OK) != 0;
        bool is_back = file < 0 && access(call->root, F_OK) == 0;
        result = is_taken ? ANSWERED : is_back || has_left_root(call) ? MOVED : UNANSWERED;
    }
    if (file >= 0) {
        close(file);
        result = unlink(request) != 0 ? ANSWERED : result;
    }
    free(request);
    return result;
}

/* The newest chunk of that kind, once it differs from `before`, or at the timeout. */
static char *await_chunk(const dump_call *call, const char *before, int timeout_s) {
    int64_t deadline_ns = os_monotonic_ns() + timeout_s * NS_PER_S;
    for (;; usleep(POLL_US)) {
        bool may_come = process_is_running(call->process) && os_monotonic_ns() < deadline_ns;
        char *newest = newest_chunk(call->root, call->own_name, call->kind);
        if (!may_come || strcmp(before, newest) != 0) {
            return newest;
        }
        free(newest);
    }
}

/* Complains of each heap that could not be searched, and returns whether any could. */
static bool check_search(const char *path) {
    tenure_reader *reader = tenure_reader_open(path);
    const tenure_process *process = tenure_reader_process(reader, 0);
    tenure_chunk *chunk =
        process ? tenure_chunk_open(reader, tenure_process_chunk(process, 0)) : NULL;
    bool has_answer = false;
    const tenure_heap_total *heap = NULL;
    for (size_t i = 0; chunk && (heap = tenure_chunk_heap_total(chunk, i)); i++) {
        if (heap->search && heap->search->problem) {
            complain("who holds the heap %s is unknown: %s", heap->name, heap->search->problem);
        }
        has_answer |= heap->search && !heap->search->problem && heap->allocated_bytes > 0;
    }
    tenure_chunk_close(chunk);
    tenure_reader_close(reader);
    return has_answer;
}

static void explain_silence(const dump_call *call, bool answered) {
    int pid = call->process.pid;
    char *parent = format_string("%s/..", call->root);
    char *cause = answered ? why_no_room(call->root) : why_locked_out(parent);
    if (!process_is_running(call->process)) {
        complain("process %d ended before it wrote a chunk", pid);
    } else if (cause) {
        complain("process %d could not write a chunk: %s", pid, cause);
    } else if (answered && call->kind == REQUEST_PATHS) {
        complain("process %d began the search, but has written no chunk with it in %d s; the "
                 "report will use it once it has",
                 pid, SEARCH_TIMEOUT_S);
    } else if (answered) {
        complain("process %d could not write a chunk in %s", pid, call->root);
    } else {
        complain("process %d did not answer in %d s: with one thread it answers only while it "
                 "allocates, unless it is started with --background always%s",
                 pid, TIMEOUT_S,
                 call->kind == REQUEST_PATHS ? "; a runtime may have to reach a safe point" : "");
    }
    free(cause);
    free(parent);
}

static bool take_chunk(const dump_call *call, const char *before, bool answered) {
    show_progress("Waiting for the search");
    char *after =
        await_chunk(call, before, answered && call->kind == REQUEST_PATHS ? SEARCH_TIMEOUT_S : 0);
    show_progress(NULL);
    bool is_written = strcmp(before, after) != 0;
    if (is_written) {
        put_text(stdout, after);
        putchar('\n');
    } else {
        explain_silence(call, answered);
    }
    bool succeeded = is_written && (call->kind != REQUEST_PATHS || check_search(after));
    free(after);
    return succeeded;
}

static int request_chunk(dump_call *call) {
    int64_t deadline_ns = os_monotonic_ns() + TIMEOUT_S * NS_PER_S;
    bool succeeded = false;
    for (answer result = MOVED; result == MOVED && find_root(call);) {
        char *before = newest_chunk(call->root, call->own_name, call->kind);
        show_progress("Waiting for the process");
        result = ask(call, deadline_ns);
        show_progress(NULL);
        succeeded = (result == ANSWERED || result == UNANSWERED) &&
                    take_chunk(call, before, result == ANSWERED);
        free(before);
    }
    free(call->root);
    return succeeded ? STATUS_OK : STATUS_NO_RESULT;
}

int dump_command(int argc, char **argv) {
    static const struct option options[] = {FLAG("paths", PATHS), VALUED("recording", RECORDING),
                                            LAST_OPTIONS};
    dump_call call = {.kind = REQUEST_CHUNK};
    int option = 0;
    while ((option = next_option(argc, argv, ":h", options)) == PATHS || option == RECORDING) {
        call.kind = option == PATHS ? REQUEST_PATHS : call.kind;
        call.recording = option == RECORDING ? optarg : call.recording;
    }
    if (option == OPTION_HELP) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    int pid = option == OPTION_END ? only_pid(argc, argv) : 0;
    if (!pid) {
        return STATUS_WRONG_CALL;
    }
    call.process = process_identify(pid);
    call.own_name = identity_from_inside(pid);
    return request_chunk(&call);
}
