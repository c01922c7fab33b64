#include "cli/attach/attaching.h"

#include "cli/attach/detaching.h"
#include "cli/attach/loading.h"
#include "cli/attach/relay.h"
#include "cli/attach/safe_point.h"

/* An idle process must write chunks too, and only tenure's own thread can ask every allocator for
 * its totals. */
#define REPORT_DEFAULTS "background=always,"

enum { DEADLINE_S = 5 };

typedef struct attempt {
    target *self;
    const recorder_flags *flags;
    attachment *made;
    load_plan plan;
    borrowed_thread thread;
} attempt;

static tenure_status start_in(attempt *work, uintptr_t function, const char *folder) {
    borrowed_thread *thread = &work->thread;
    const char *library = work->plan.shared_path;
    char *options = recorder_flags_list(work->flags, REPORT_DEFAULTS, folder);
    uintptr_t text = thread_text(thread, options);
    free(options);
    return (tenure_status)thread_call(thread, function, text, work->made->run_id,
                                      library ? thread_text(thread, library) : 0);
}

/* In the recording's folder if it can, and else in the first of its own that takes files. */
static char *start_recording(attempt *work) {
    attachment *made = work->made;
    attachment_block block = target_attachment(work->self);
    if (block.version != ATTACHMENT_VERSION) {
        return copy_string("it has the library of another release of tenure; use that release");
    }
    uintptr_t function = (uintptr_t)block.attach;
    tenure_status status = target_shares(work->self, made->folder)
                               ? start_in(work, function, made->folder)
                               : TENURE_CANNOT_WRITE;
    for (const char *const *place = relay_places; status == TENURE_CANNOT_WRITE && *place;
         place++) {
        char *folder = relay_folder(*place, made->run_id);
        if (target_has_folder(work->self, *place)) {
            status = start_in(work, function, folder);
            made->is_relayed = true;
        }
        free(folder);
    }
    if (work->thread.failure) {
        return why_call_failed(&work->thread);
    }
    return status == TENURE_OK ? NULL
           : status == TENURE_CANNOT_WRITE
               ? format_string("it can write neither in %s, nor in its own /tmp, /var/tmp, "
                               "/dev/shm or /run; give -o a folder that it sees and may write in",
                               made->folder)
               : copy_string(target_attachment(work->self).error);
}

char *attach_to(target *self, const recorder_flags *flags, attachment *made) {
    attempt work = {.self = self, .flags = flags, .made = made};
    char *cause = plan_loading(&work.plan, self);
    cause = cause ? cause : borrow_thread(self, DEADLINE_S, &work.thread);
    if (!cause) {
        cause = load_libraries(&work.plan, self, &work.thread);
        cause = cause ? cause : start_recording(&work);
        made->pause_s = thread_release(&work.thread);
    }
    load_plan_free(&work.plan);
    if (!cause && made->is_relayed && !relay_start(self, made->run_id, made->folder)) {
        free(detach_from(self));
        cause = copy_string("no process could be started to copy its chunks");
    }
    return cause;
}
