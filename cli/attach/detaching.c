#include "cli/attach/detaching.h"

#include <tenure.h>
#include <unistd.h>

#include "cli/attach/obstacles.h"
#include "cli/attach/safe_point.h"
#include "cli/dump/recorded_process.h"
#include "cli/terminal/terminal.h"

enum { POLL_US = 1000, LONGEST_POLL_US = 50000, THREAD_END_TRIES = 1000, MAX_ROUNDS = 8 };

#define PATIENCE_NS (10 * NS_PER_S)

/* For a safe point. They are rarer while the hooks are at work, and giving up leaves those in. */
enum { DEADLINE_S = 30 };

/* One process */

static bool has_detaching_thread(const target *self) {
    id_list threads = threads_of(self->process.pid);
    bool has_one = false;
    for (size_t i = 0; i < threads.count; i++) {
        has_one |= strcmp(status_of_thread(threads.items[i]).name, DETACHING_THREAD) == 0;
    }
    free(threads.items);
    return has_one;
}

/* The search has a deadline of its own, and an ended process has no block to read. A change that no
 * thread works on was inherited by a child that skipped the fork handlers. */
static attachment_block await_settling(const target *self) {
    int64_t worked_ns = os_monotonic_ns();
    for (useconds_t pause_us = POLL_US; target_state(self) == ATTACHMENT_CHANGING;
         pause_us += pause_us / 16) {
        worked_ns = has_detaching_thread(self) ? os_monotonic_ns() : worked_ns;
        if (status_of_thread(self->tid).state == 'T' ||
            os_monotonic_ns() > worked_ns + PATIENCE_NS) {
            return target_attachment(self);
        }
        pause_us = pause_us < LONGEST_POLL_US ? pause_us : LONGEST_POLL_US;
        usleep(pause_us);
    }
    for (int tries = 0; tries < THREAD_END_TRIES && has_detaching_thread(self); tries++) {
        usleep(POLL_US);
    }
    return target_attachment(self);
}

static char *call_in(target *self, uintptr_t function) {
    borrowed_thread thread;
    char *cause = borrow_thread(self, DEADLINE_S, &thread);
    if (cause) {
        return cause;
    }
    thread_call(&thread, function, 0, 0, 0);
    thread_release(&thread);
    return thread.failure ? why_call_failed(&thread) : NULL;
}

/* A failure counts only if the state shows it: the process may have ended, or another command may
 * have done the work. */
char *detach_from(target *self) {
    attachment_block block = await_settling(self);
    char *cause = block.state == ATTACHMENT_ON ? call_in(self, (uintptr_t)block.stop) : NULL;
    block = await_settling(self);
    if (block.state == ATTACHMENT_ON) {
        return cause ? cause : copy_string(block.error);
    }
    free(cause);
    if (block.state == ATTACHMENT_CHANGING) {
        return copy_string("it is stopped, or has not finished an earlier attach or detach");
    }
    if (block.error[0]) {
        complain("process %d has no last chunk: %s", self->process.pid, block.error);
    }
    cause = block.state == ATTACHMENT_STOPPED ? call_in(self, (uintptr_t)block.unhook) : NULL;
    if (cause && target_state(self) == ATTACHMENT_STOPPED) {
        complain("process %d has stopped recording, but its calls still pass through tenure: %s",
                 self->process.pid, cause);
    }
    free(cause);
    return NULL;
}

/* Its children */

run_members members_beside(const target *self) {
    attachment_block block = target_attachment(self);
    bool is_first = block.attached_pid == identity_from_inside(self->process.pid).pid;
    run_members members = {block.run_id, .ancestor = is_first ? 0 : self->process.pid};
    find_mapped_ledger(make_phrase("/proc/%d/maps", self->tid).text, members.folder);
    return members;
}

static bool descends_from(int pid, int ancestor) {
    while (pid > 0 && pid != ancestor) {
        pid = status_of_thread(pid).parent;
    }
    return pid == ancestor;
}

/* One that has changed its user writes in a folder inside. */
static bool may_be_member(const run_members *members, int pid) {
    char folder[OS_PATH_MAX];
    find_mapped_ledger(make_phrase("/proc/%d/maps", pid).text, folder);
    return members->folder[0] && strncmp(folder, members->folder, strlen(members->folder)) == 0 &&
           descends_from(pid, members->ancestor);
}

static bool detach_member(const run_members *members, int pid, size_t *count) {
    target member;
    int error = target_open(&member, pid);
    attachment_block block = target_attachment(&member);
    char *cause = NULL;
    if (!error && block.version == ATTACHMENT_VERSION && block.run_id == members->run_id &&
        block.state != ATTACHMENT_OFF) {
        cause = detach_from(&member);
        *count += !cause;
    }
    if (cause) {
        complain("cannot detach from process %d: %s", pid, cause);
    }
    target_close(&member);
    free(cause);
    return !cause;
}

/* They may start others meanwhile. */
bool detach_members(const run_members *members, size_t *count) {
    bool is_done = true;
    size_t before = SIZE_MAX;
    for (int round = 0; round < MAX_ROUNDS && is_done && *count != before; round++) {
        before = *count;
        id_list all = numbered_entries("/proc");
        for (size_t i = 0; i < all.count; i++) {
            is_done &= !may_be_member(members, all.items[i]) ||
                       detach_member(members, all.items[i], count);
        }
        free(all.items);
    }
    return is_done;
}
