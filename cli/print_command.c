#include <inttypes.h>

#include "cli/commands.h"
#include "cli/print/events.h"
#include "cli/terminal/terminal.h"
#include "cli/view/nothing.h"
#include "cli/view/view.h"

static const char help[] =
    "Usage: tenure print PATH [OPTION...]\n\n"
    "Shows the chunks and their events as they are.\n" PATH_HELP "\n"
    "  --json                write JSON, with times in nanoseconds\n" RANGE_HELP "\n" STATUS_HELP;

static void print_chunk_text(const tenure_chunk_info *info, tenure_chunk *chunk) {
    fputs("# chunk ", stdout);
    put_text(stdout, info->path);
    printf(": %" PRIu64 " bytes from byte %" PRIu64 ", at %.3f s\n\n", info->size, info->offset,
           info->time_s);
    print_buffer out = {.file = stdout};
    tenure_value events = tenure_chunk_events(chunk);
    for (tenure_value event; !ferror(stdout) && tenure_value_next(&events, &event);) {
        print_event_text(&out, &event);
    }
    print_buffer_finish(&out);
}

static void put_json_string(const char *text) {
    print_buffer out = {.file = stdout};
    add_json_string(&out, text);
    print_buffer_finish(&out);
}

/* The document is written piece by piece, since a recording's events would not fit in memory. */
static void print_chunk_json(const tenure_chunk_info *info, tenure_chunk *chunk, bool is_first) {
    fputs(is_first ? "{\"schema\":1,\"chunks\":[\n{\"path\":" : ",\n{\"path\":", stdout);
    put_json_string(info->path);
    printf(",\"offset\":%" PRIu64 ",\"size\":%" PRIu64 ",\"time_s\":%.9f,\"events\":[",
           info->offset, info->size, info->time_s);
    tenure_value events = tenure_chunk_events(chunk);
    print_buffer out = {.file = stdout};
    const char *separator = "\n";
    for (tenure_value event; !ferror(stdout) && tenure_value_next(&events, &event);
         separator = ",\n") {
        add_plain(&out, separator);
        print_event_json(&out, &event);
    }
    print_buffer_finish(&out);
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

static int print_recording(void *unused, view *source) {
    (void)unused;
    tenure_reader *reader = source->reader;
    const selection *chosen = &source->options->chosen;
    bool as_json = source->options->wants_json;
    size_t printed = 0;
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        chunk_range range = select_chunks(chosen, process);
        bool is_one_moment = chosen->until.takes_nearest && !chosen->since.kind && range.end > 0;
        for (size_t j = is_one_moment ? range.end - 1 : range.first; j < range.end; j++) {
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
        return complain_of_nothing(source, BY_LIVE);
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
    static const struct option options[] = {FLAG("json", JSON), RANGE_OPTIONS, LAST_OPTIONS};
    return run_view(&(view_options){0}, &(view_syntax){.help = help, .options = options}, argc,
                    argv, print_recording);
}
