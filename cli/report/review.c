#include "cli/report/review.h"

#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <sys/file.h>
#include <unistd.h>

#include "format/layout.h"
#include "platform/os.h"

void review_open(review *self) {
    char *folder = format_string("%s/%s", self->recording, review_folder_name(self->run_id).text);
    if (mkdir(folder, OS_PRIVATE_FOLDER) != 0) {
        free(folder);
        return;
    }
    self->folder = folder;
    self->batch = format_string("%s/batch", folder);
    char *mark = format_string("%s/" RUNNING_MARK_NAME, folder);
    self->mark = os_open(mark, O_RDWR | O_CREAT);
    if (mkdir(self->batch, OS_PRIVATE_FOLDER) == 0) {
        flock(self->mark, LOCK_EX);
    }
    free(mark);
}

/* Folders */

typedef struct transfer {
    const char *from, *to;
    size_t count;
} transfer;

static void move_process(void *context, const char *name) {
    transfer *move = context;
    char from[OS_PATH_MAX];
    char to[OS_PATH_MAX];
    move->count += parse_process_folder_name(name, &(process_folder_label){0}) &&
                   os_join_path(from, move->from, name) == 0 &&
                   os_join_path(to, move->to, name) == 0 && rename(from, to) == 0;
}

static size_t move_processes(const char *from, const char *to) {
    transfer move = {from, to, 0};
    os_list_folder(from, move_process, &move);
    return move.count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static bool remove_folder(const char *path) {
    enum { OPEN_FOLDERS = 4 };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

/* Judging */

/* NULL if all pass. */
static const process_findings *worst_in(const review *self, const report *batch) {
    const process_findings *worst = NULL;
    gate_outcome its_outcome = GATE_PASSES;
    for (size_t i = 0; i < batch->processes.count; i++) {
        const process_findings *each = &batch->processes.items[i];
        gate_outcome outcome = gate_outcome_of(self->limits, batch, each);
        if (outcome > its_outcome || (worst && outcome == its_outcome &&
                                      recorded_bytes(each->peak) > recorded_bytes(worst->peak))) {
            worst = each;
            its_outcome = outcome;
        }
    }
    return worst;
}

/* As a later gate would see it, which may have other limits and suppressions. */
static deletions deletion_of(const process_findings *findings) {
    bool has_lost = false;
    for (size_t i = 0; i < findings->sites.count; i++) {
        has_lost |= findings->sites.items[i].reach.lost_bytes > 0;
    }
    bool was_rising = process_growth(findings) > 0 || findings->conclusion == CONCLUSION_RISEN;
    return (deletions){.processes = 1,
                       .chunks = findings->process->chunk_count,
                       .unjudged =
                           has_lost || was_rising || findings->process->end == TENURE_END_CUT,
                       .losing = has_lost};
}

/* In a file of the gates' own, since the recorders may not wait for a lock. */
static void log_deletions(const review *self, deletions deleted) {
    char *path =
        format_string("%s/%s-reviewed", self->recording, deletion_log_name(os_user_id()).text);
    int file = open_shared_file(path, O_RDWR);
    if (file >= 0) {
        flock(file, LOCK_EX);
        deletion_log_append(&(deletion_log){1, {deleted}}, file);
        deletions_add(&self->options->reviewed, deleted);
        close(file);
    }
    free(path);
}

void review_arrivals(void *context) {
    const review *self = context;
    if (!self->folder || move_processes(self->folder, self->batch) == 0) {
        return;
    }
    view_options quiet = {.hides_progress = true};
    view source = view_open(self->batch, &quiet);
    report batch;
    report_open(&batch, &source, self->options);
    const process_findings *worst = worst_in(self, &batch);
    deletions deleted = {.run_id = self->run_id};
    for (size_t i = 0; i < batch.processes.count; i++) {
        const process_findings *each = &batch.processes.items[i];
        char *chunk = copy_string(each->last->system_path);
        if (each != worst && remove_folder(dirname(chunk))) {
            deletions_add(&deleted, deletion_of(each));
        }
        free(chunk);
    }
    log_deletions(self, deleted);
    report_close(&batch);
    view_close(&source);
}

void review_close(review *self) {
    if (self->folder) {
        close(self->mark);
        move_processes(self->batch, self->recording);
        move_processes(self->folder, self->recording);
        remove_folder(self->folder);
    }
    free(self->folder);
    free(self->batch);
}
