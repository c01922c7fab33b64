#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <tenure_reader.h>
#include <unistd.h>

#include "base/offline/memory.h"
#include "cli/commands.h"
#include "cli/terminal/arguments.h"
#include "cli/terminal/terminal.h"
#include "format/layout.h"
#include "platform/os.h"
#include "platform/text_file.h"

enum { TIMEOUT_S = 5, SEARCH_TIMEOUT_S = 65, PATHS = 256 };

static const char help[] =
    "Usage: tenure dump PID [--paths]\n\n"
    "Has a recorded process write a chunk now, waits for it, and prints its path.\n"
    "A process with one thread answers only while it allocates, unless it was started with\n"
    "--background always.\n\n"
    "  --paths  search for who holds the memory first. The process pauses only while it is "
    "cloned\n\n"
    "Exit status: 0; 2 for a wrong call; 3 if no chunk was written, or no heap could be "
    "searched.\n";

static void note_ledger(void *root, const char *line) {
    const char *path = strchr(line, '/');
    const char *name = strrchr(line, '/');
    if (!*(char **)root && path && after_prefix(name + 1, LEDGER_PREFIX)) {
        *(char **)root = format_string("%.*s", (int)(name - path), path);
    }
}

/* The folder of the ledger that the process keeps mapped. NULL, with a complaint, if it has none.
 * A main thread that has exited shows no mappings, so a second thread is asked too. */
static char *find_recording(int pid) {
    char *pattern = format_string("/proc/%d/task/*/maps", pid);
    glob_t threads = {0};
    glob(pattern, GLOB_NOSORT, NULL, &threads);
    char *root = NULL;
    int error = -ESRCH;
    for (size_t i = 0; !root && i < threads.gl_pathc && i < 2; i++) {
        error = read_lines(threads.gl_pathv[i], note_ledger, &root);
    }
    if (!root && error) {
        complain("cannot look at process %d: %s", pid, strerror(-error));
    } else if (!root) {
        complain("process %d is not being recorded; start it with 'tenure run'", pid);
    }
    globfree(&threads);
    free(pattern);
    return root;
}

typedef struct folder_scan {
    process_identity process;
    bool needs_search;
    unsigned count;
    chunk_label newest;
} folder_scan;

static void note_folder(void *context, const char *name) {
    folder_scan *scan = context;
    process_folder_label label;
    if (parse_process_folder_name(name, &label) && label.process.pid == scan->process.pid &&
        label.process.start_ticks == scan->process.start_ticks && label.count > scan->count) {
        scan->count = label.count;
    }
}

static void note_chunk(void *context, const char *name) {
    folder_scan *scan = context;
    chunk_label label;
    if (parse_chunk_name(name, &label) && (label.has_search || !scan->needs_search) &&
        label.time_us > scan->newest.time_us) {
        scan->newest = label;
    }
}

/* Its path, which names no file if the process has written none. */
static char *newest_chunk(const char *root, process_identity process, request_kind kind) {
    folder_scan scan = {.process = process, .needs_search = kind == REQUEST_PATHS};
    os_list_folder(root, note_folder, &scan);
    char *folder = format_string(
        "%s/%s", root, process_folder_name((process_folder_label){process, scan.count}).text);
    os_list_folder(folder, note_chunk, &scan);
    char *path = format_string("%s/%s", folder, chunk_name(scan.newest).text);
    free(folder);
    return path;
}

static bool await_answer(const char *request, process_identity process) {
    int64_t deadline_ns = os_monotonic_ns() + TIMEOUT_S * NS_PER_S;
    show_progress("Waiting for the process");
    while (access(request, F_OK) == 0 && process_is_running(process) &&
           os_monotonic_ns() < deadline_ns) {
        usleep(10000);
    }
    show_progress(NULL);
    return unlink(request) != 0;
}

/* The newest chunk of that kind, once it differs from `before`, or at the timeout. */
static char *await_chunk(const char *root, process_identity process, request_kind kind,
                         const char *before) {
    int64_t deadline_ns =
        os_monotonic_ns() + (kind == REQUEST_PATHS ? SEARCH_TIMEOUT_S * NS_PER_S : 0);
    show_progress("Waiting for the search");
    for (;; usleep(50000)) {
        bool may_come = process_is_running(process) && os_monotonic_ns() < deadline_ns;
        char *newest = newest_chunk(root, process, kind);
        if (!may_come || strcmp(before, newest) != 0) {
            show_progress(NULL);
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
            complain("the search of the heap %s failed: %s", heap->name, heap->search->problem);
        }
        has_answer |= heap->search && !heap->search->problem && heap->allocated_bytes > 0;
    }
    tenure_chunk_close(chunk);
    tenure_reader_close(reader);
    return has_answer;
}

static void explain_silence(const char *root, process_identity process, request_kind kind,
                            bool answered) {
    if (!process_is_running(process)) {
        complain("process %d ended before it wrote a chunk", process.pid);
    } else if (answered && kind == REQUEST_PATHS) {
        complain("process %d began the search, but has written no chunk with it in %d s; the "
                 "report will use it once it has",
                 process.pid, SEARCH_TIMEOUT_S);
    } else if (answered) {
        complain("process %d could not write a chunk in %s", process.pid, root);
    } else {
        complain("process %d did not answer in %d s: with one thread it answers only while it "
                 "allocates, unless it is started with --background always%s",
                 process.pid, TIMEOUT_S,
                 kind == REQUEST_PATHS ? "; a runtime may have to reach a safe point" : "");
    }
}

static int request_chunk(const char *root, const char *request, process_identity process,
                         request_kind kind) {
    char *before = newest_chunk(root, process, kind);
    int file = open(request, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0) {
        complain("cannot leave a request in %s: %s", root, strerror(errno));
        free(before);
        return STATUS_NO_RESULT;
    }
    close(file);
    bool answered = await_answer(request, process);
    char *after =
        answered ? await_chunk(root, process, kind, before) : newest_chunk(root, process, kind);
    bool is_written = strcmp(before, after) != 0;
    if (is_written) {
        put_text(stdout, after);
        putchar('\n');
    } else {
        explain_silence(root, process, kind, answered);
    }
    bool succeeded = is_written && (kind != REQUEST_PATHS || check_search(after));
    free(before);
    free(after);
    return succeeded ? STATUS_OK : STATUS_NO_RESULT;
}

int dump_command(int argc, char **argv) {
    static const struct option options[] = {FLAG("paths", PATHS), LAST_OPTIONS};
    request_kind kind = REQUEST_CHUNK;
    int option = 0;
    while ((option = next_option(argc, argv, ":h", options)) == PATHS) {
        kind = REQUEST_PATHS;
    }
    if (option == OPTION_HELP) {
        fputs(help, stdout);
        return STATUS_OK;
    }
    const char *text = option == OPTION_END ? only_operand(argc, argv, "PID") : NULL;
    if (!text) {
        return STATUS_WRONG_CALL;
    }
    int pid = parse_pid(text);
    if (!pid) {
        complain("'%s' is not a process id", text);
        return STATUS_WRONG_CALL;
    }
    char *root = find_recording(pid);
    if (!root) {
        return STATUS_NO_RESULT;
    }
    process_identity process = process_identify(pid);
    char *request = format_string("%s/%s", root, request_name(process, kind).text);
    int status = request_chunk(root, request, process, kind);
    free(request);
    free(root);
    return status;
}
