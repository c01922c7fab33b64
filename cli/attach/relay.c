/* The relay keeps the inner folder locked, so that others can wait for its end. */
#include "cli/attach/relay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/attach/mirror.h"
#include "format/layout.h"

#define FINISHED_MARK ".finished"

/* Across an exec, a process seems for a moment not to be recorded. */
#define GRACE_NS (2 * NS_PER_S)

enum { PERIOD_MS = 200, AWAIT_TRIES = 10000, AWAIT_PAUSE_US = 1000 };

const char *const relay_places[] = {"/tmp", "/var/tmp", "/dev/shm", "/run", NULL};

static phrase folder_name(uint64_t run_id) {
    return make_phrase("tenure-%" PRIu64, run_id);
}

char *relay_folder(const char *place, uint64_t run_id) {
    return format_string("%s/%s", place, folder_name(run_id).text);
}

static int open_place(const target *self, const char *place) {
    int folder = open(make_phrase("/proc/%d/root", self->tid).text, O_PATH | O_CLOEXEC);
    for (const char *at = place; folder >= 0 && *at;) {
        int length = (int)strcspn(++at, "/");
        int inner = open_folder_in(folder, make_phrase("%.*s", length, at).text);
        close(folder);
        folder = inner;
        at += length;
    }
    return folder;
}

int relay_find(const target *self, uint64_t run_id) {
    int folder = -1;
    for (const char *const *place = relay_places; *place && folder < 0; place++) {
        int parent = open_place(self, *place);
        folder = open_folder_in(parent, folder_name(run_id).text);
        os_close(parent);
    }
    return folder;
}

static bool is_recorded(process_identity process) {
    char folder[OS_PATH_MAX] = "";
    if (process_is_running(process)) {
        find_mapped_ledger(make_phrase("/proc/%d/maps", process.pid).text, folder);
    }
    return folder[0];
}

static void relay_until_end(mirror *copy, process_identity process) {
    int changes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    inotify_add_watch(changes, make_phrase("/proc/self/fd/%d", copy->from).text, IN_CREATE);
    for (int64_t active_ns = os_monotonic_ns(); os_monotonic_ns() < active_ns + GRACE_NS;) {
        mirror_update(copy);
        if (faccessat(copy->from, FINISHED_MARK, F_OK, AT_SYMLINK_NOFOLLOW) == 0) {
            break;
        }
        active_ns = copy->sees_running || is_recorded(process) ? os_monotonic_ns() : active_ns;
        char events[OS_PATH_MAX];
        if (poll(&(struct pollfd){changes, POLLIN, 0}, 1, PERIOD_MS) > 0) {
            (void)!read(changes, events, sizeof events);
        }
    }
    mirror_update(copy);
    if (!copy->is_incomplete) {
        mirror_empty_original(copy);
        unlinkat(open_folder_in(copy->from, ".."), folder_name(copy->run_id).text, AT_REMOVEDIR);
    }
}

/* It must keep no terminal or pipe open, for which the caller's shell may be waiting. */
static void become_daemon(const mirror *copy) {
    setsid();
    os_name_thread("tenure-relay");
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)!chdir("/");
    id_list files = numbered_entries("/proc/self/fd");
    for (size_t i = 0; i < files.count; i++) {
        if (files.items[i] != copy->from && files.items[i] != copy->to) {
            close(files.items[i]);
        }
    }
    free(files.items);
}

bool relay_start(const target *self, uint64_t run_id, const char *recording) {
    mirror copy = {.from = relay_find(self, run_id),
                   .to = os_open(recording, O_RDONLY | O_DIRECTORY),
                   .run_id = run_id};
    int child =
        copy.from >= 0 && copy.to >= 0 && flock(copy.from, LOCK_EX | LOCK_NB) == 0 ? fork() : -1;
    if (child == 0) {
        int relay = fork();
        if (relay == 0) {
            become_daemon(&copy);
            relay_until_end(&copy, self->process);
        }
        _exit(relay < 0);
    }
    os_close(copy.from);
    os_close(copy.to);
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool relay_finish(int folder) {
    os_close(os_open_in(folder, FINISHED_MARK, O_WRONLY | O_CREAT | O_EXCL));
    for (int tries = 0; tries < AWAIT_TRIES && flock(folder, LOCK_SH | LOCK_NB) != 0; tries++) {
        usleep(AWAIT_PAUSE_US);
    }
    bool is_emptied = unlinkat(folder, FINISHED_MARK, 0) != 0;
    close(folder);
    return is_emptied;
}
