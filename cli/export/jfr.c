/* One process's chunks, joined. `jfr` reuses constants from chunk to chunk, and so would mix up
 * those of two processes. */
#include "cli/export/flame_events.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "cli/view/nothing.h"
#include "decoder/mapped_file.h"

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

/* False, with a warning, if it is gone: a running process thins its chunks. */
static bool write_chunk(export_job *job, const tenure_chunk_info *info, bool is_last,
                        unpacked_file *latest) {
    mapped_file file;
    char *fault = map_file(info->system_path, &file, latest);
    if (!fault) {
        if (info->offset + info->size > file.size) {
            fault = copy_string("has shrunk");
        } else if (!put_with_flame_events(job, info, file.bytes + info->offset, is_last)) {
            fwrite(file.bytes + info->offset, 1, info->size, job->out);
        }
        unmap_file(&file);
    }
    bool is_written = !fault;
    if (fault) {
        add_warning(&job->warnings, format_string("%s is left out: it %s", info->path, fault));
    }
    free(fault);
    return is_written;
}

/* Returns the number of chunks written. */
static size_t write_chunks(export_job *job, const tenure_process *process) {
    chunk_range range = select_chunks(&job->source->options->chosen, process);
    unpacked_file latest = {0};
    size_t written = 0;
    for (size_t i = range.first; i < range.end; i++) {
        written += write_chunk(job, tenure_process_chunk(process, i), i + 1 == range.end, &latest);
    }
    unpacked_file_free(&latest);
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
