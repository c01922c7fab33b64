#include <inttypes.h>
#include <jansson.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/print_events.h"
#include "cli/reading.h"
#include "cli/terminal.h"

static const char help[] = "Usage: tenure print PATH [--json]\n\n"
                           "Shows the chunks and their events as they are.\n" PATH_HELP "\n"
                           "  --json  write JSON, with times in nanoseconds\n\n"
                           "Exit status: 0; 2 for a wrong call; 3 if nothing could be read.\n";

static void print_chunk_text(const tenure_chunk_info *info, tenure_chunk *chunk) {
    fputs("# chunk ", stdout);
    put_text(stdout, info->path);
    printf(": %" PRIu64 " bytes from byte %" PRIu64 ", at %.3f s\n\n", info->size, info->offset,
           info->time_s);
    tenure_value events = tenure_chunk_events(chunk);
    for (tenure_value event; !ferror(stdout) && tenure_value_next(&events, &event);) {
        print_event_text(event, stdout);
    }
}

static void put_json_string(const char *text) {
    json_t *string = json_string(text);
    json_dumpf(string, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
}

/* The document is written piece by piece, since a recording's events would not fit in memory. */
static void print_chunk_json(const tenure_chunk_info *info, tenure_chunk *chunk, bool is_first) {
    fputs(is_first ? "{\"schema\":1,\"chunks\":[\n{\"path\":" : ",\n{\"path\":", stdout);
    put_json_string(info->path);
    printf(",\"offset\":%" PRIu64 ",\"size\":%" PRIu64 ",\"time_s\":%.9f,\"events\":[",
           info->offset, info->size, info->time_s);
    tenure_value events = tenure_chunk_events(chunk);
    const char *separator = "\n";
    for (tenure_value event; !ferror(stdout) && tenure_value_next(&events, &event);
         separator = ",\n") {
        fputs(separator, stdout);
        print_event_json(event, stdout);
    }
    fputs("\n]}", stdout);
}

static void end_json(const tenure_reader *reader) {
    fputs("\n],\"warnings\":[", stdout);
    for (size_t i = 0; tenure_reader_problem(reader, i); i++) {
        fputs(i ? "," : "", stdout);
        put_json_string(tenure_reader_problem(reader, i));
    }
    fputs("]}\n", stdout);
}

static int print_recording(tenure_reader *reader, bool as_json) {
    size_t printed = 0;
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        for (size_t j = 0; j < process->chunk_count; j++) {
            const tenure_chunk_info *info = tenure_process_chunk(process, j);
            tenure_chunk *chunk = tenure_chunk_open(reader, info);
            if (chunk && as_json) {
                print_chunk_json(info, chunk, printed == 0);
            } else if (chunk) {
                print_chunk_text(info, chunk);
            }
            printed += chunk != NULL;
            tenure_chunk_close(chunk);
        }
    }
    if (printed == 0) {
        complain_of_nothing_read(reader);
        return STATUS_NOTHING_READ;
    }
    if (as_json) {
        end_json(reader);
    }
    fflush(stdout);
    for (size_t i = 0; tenure_reader_problem(reader, i); i++) {
        complain("%s", tenure_reader_problem(reader, i));
    }
    return STATUS_OK;
}

int print_command(int argc, char **argv) {
    enum { JSON = 256 };
    static const struct option options[] = {{"json", no_argument, NULL, JSON}, HELP_OPTION, {0}};
    bool as_json = false;
    for (int option; (option = next_option(argc, argv, ":h", options)) != OPTION_END;) {
        if (option != JSON) {
            fputs(option == OPTION_HELP ? help : "", stdout);
            return option == OPTION_HELP ? STATUS_OK : STATUS_WRONG_CALL;
        }
        as_json = true;
    }
    const char *path = only_operand(argc, argv, "PATH");
    if (!path) {
        return STATUS_WRONG_CALL;
    }
    tenure_reader *reader = tenure_reader_open(path);
    int status = print_recording(reader, as_json);
    tenure_reader_close(reader);
    return status;
}
