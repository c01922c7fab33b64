/* One process's chunks, joined. `jfr` reuses constants from chunk to chunk, and so would mix up
 * those of two processes. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/export/flame_events.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "cli/view/nothing.h"

/* NULL if none is selected. */
static const tenure_process *biggest_process(const view *source, size_t *selected) {
    const tenure_chunk_info *highest = NULL;
    const tenure_process *each = NULL;
    for (size_t i = 0; (each = tenure_reader_process(source->reader, i)); i++) {
        const tenure_chunk_info *peak = peak_chunk(&source->options->chosen, each);
        *selected += peak != NULL;
        if (peak && (!highest || recorded_bytes(peak) > recorded_bytes(highest))) {
            highest = peak;
        }
    }
    return highest ? highest->process : NULL;
}

/* NULL, with a warning, if it is gone: a running process thins its chunks. */
static uint8_t *read_chunk(export_job *job, const tenure_chunk_info *info) {
    uint8_t *bytes = allocate(info->size, 1);
    int file = open(info->system_path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : pread(file, bytes, info->size, (off_t)info->offset);
    if (size != (ssize_t)info->size) {
        add_warning(&job->warnings, format_string("%s is left out: %s", info->path,
                                                  size < 0 ? strerror(errno) : "it has shrunk"));
        free(bytes);
        bytes = NULL;
    }
    if (file >= 0) {
        close(file);
    }
    return bytes;
}

/* Viewers add up the events of all chunks, so only the last gets those for flame graphs. Returns
 * the number of chunks written. */
static size_t write_chunks(export_job *job, const tenure_process *process) {
    chunk_range range = select_chunks(&job->source->options->chosen, process);
    size_t written = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const tenure_chunk_info *info = tenure_process_chunk(process, i);
        uint8_t *bytes = read_chunk(job, info);
        if (bytes && !(i + 1 == range.end && put_with_flame_events(job, info, bytes))) {
            fwrite(bytes, 1, info->size, job->out);
        }
        written += bytes != NULL;
        free(bytes);
    }
    return written;
}

int export_jfr(export_job *job) {
    size_t selected = 0;
    const tenure_process *process = biggest_process(job->source, &selected);
    if (!process) {
        return complain_of_nothing(job->source, BY_LIVE);
    }
    job->warnings = warnings_of(job->source, NULL);
    if (selected > 1) {
        add_warning(&job->warnings,
                    format_string("a JFR file holds one process, so this is %s (pid %d), the "
                                  "biggest of %zu; --pid, or a process's folder, picks another",
                                  process->command, process->pid, selected));
    }
    if (write_chunks(job, process) == 0) {
        complain("the chunks of %s were deleted while they were being read", job->source->path);
        return STATUS_NO_RESULT;
    }
    return STATUS_OK;
}
