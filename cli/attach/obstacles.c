#include "cli/attach/obstacles.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/phrases.h"
#include "format/layout.h"
#include "platform/program_file.h"
#include "platform/tracing/filters.h"

#define START_ANEW "start it with 'tenure run'"
#define UNREADABLE_FILTER                                                                      \
    "its seccomp filter might forbid the loading, and only root outside any sandbox may read " \
    "that; attach with sudo from the host, or " START_ANEW

static long ptrace_scope(void) {
    char text[16];
    os_read_text("/proc/sys/kernel/yama/ptrace_scope", text, sizeof text);
    return strtol(text, NULL, 10);
}

static char *why_held(const target *self) {
    id_list threads = threads_of(self->process.pid);
    char *cause = NULL;
    for (size_t i = 0; i < threads.count && !cause; i++) {
        thread_status status = status_of_thread(threads.items[i]);
        if (status.tracer) {
            cause = format_string("it is already traced, by %s (pid %d); end that first",
                                  status_of_thread(status.tracer).name, status.tracer);
        } else if (status.state == 'T') {
            cause = format_string("it is stopped; let it go on with 'kill -CONT %d'",
                                  self->process.pid);
        }
    }
    free(threads.items);
    return cause;
}

char *why_not_traceable(const target *self, int error) {
    enum { ONLY_DESCENDANTS = 1, ONLY_ROOT, NOBODY };
    if (error == -ESRCH || error == -ENOENT) {
        return copy_string(!self->status.state                 ? "there is no such process"
                           : process_is_running(self->process) ? "it is a part of the kernel"
                                                               : "it has ended");
    }
    char *cause = why_held(self);
    long scope = ptrace_scope();
    uint32_t own = geteuid();
    if (cause) {
        return cause;
    }
    if (error != -EPERM && error != -EACCES) {
        return format_string("the kernel refuses to trace it: %s", strerror(-error));
    }
    if (scope == NOBODY) {
        return copy_string(
            "kernel.yama.ptrace_scope is 3, which forbids all tracing until the next "
            "boot; " START_ANEW);
    }
    if (own == 0) {
        return copy_string("no permission to trace it, even as root; in a container, that takes "
                           "--cap-add SYS_PTRACE, or attach from the host");
    }
    if (self->status.user != own || self->status.real_user != own) {
        uint32_t user = self->status.user != own ? self->status.user : self->status.real_user;
        const struct passwd *owner = getpwuid(user);
        return format_string("no permission, since it belongs to another user, %s; run tenure as "
                             "that user, or with sudo",
                             owner ? owner->pw_name : make_phrase("%u", user).text);
    }
    return scope >= ONLY_DESCENDANTS
               ? format_string("no permission, since kernel.yama.ptrace_scope is %ld; run tenure "
                               "with sudo, or set that to 0 with sysctl",
                               scope)
               : copy_string("no permission, since it has changed its user, has more rights than "
                             "you, or forbids tracing; run tenure with sudo");
}

static char *why_not_loadable(const target *self) {
    program_file program;
    program_examine(make_phrase("/proc/%d/exe", self->tid).text, &program);
    if (program.obstacle == ESCAPE_STATIC) {
        return copy_string("it is statically linked, so it can load no library; link it "
                           "dynamically, or with libtenure.a");
    }
    if (program.obstacle == ESCAPE_OTHER_PROCESSOR) {
        return copy_string("it is not built for " ARCH_NAME "; use a build that is");
    }
    return program.obstacle == ESCAPE_MUSL || target_module_named(self, "ld-musl")
               ? copy_string("its C library is musl; use a build for glibc, which tenure needs")
               : NULL;
}

/* One that has only just started may not have its libraries yet. */
char *open_for_tracing(target *self, int pid) {
    enum { TRIES = 50, PAUSE_US = 10000 };
    for (int tries = 0;; tries++) {
        int error = target_open(self, pid);
        if (self->status.state && self->status.process != pid) {
            return format_string("that is a thread; its process is %d", self->status.process);
        }
        char *cause = error ? why_not_traceable(self, error) : why_held(self);
        if (cause || target_libc(self) || (cause = why_not_loadable(self))) {
            return cause;
        }
        if (tries == TRIES) {
            return copy_string("it is static, or has another C library; tenure needs a build that "
                               "is linked dynamically with glibc");
        }
        target_close(self);
        usleep(PAUSE_US);
    }
}

static char *why_malloc_is_out_of_reach(const target *self, const target_module *module) {
    static const char *const sanitizers[] = {"__asan_init", "__tsan_init", "__msan_init",
                                             "__lsan_init"};
    for (size_t i = 0; i < sizeof sanitizers / sizeof *sanitizers; i++) {
        if (target_symbol(self, module, sanitizers[i]).start) {
            return copy_string("it is built with a sanitizer, which has its own malloc; use that "
                               "one's leak check, or a build without it");
        }
    }
    return module->is_program && !module->is_loader && target_symbol(self, module, "malloc").start
               ? copy_string("its malloc is linked into the program, where tenure cannot see it; "
                             "link the allocator as a shared library, or call tenure.h from it")
               : NULL;
}

char *why_not_recordable(const target *self) {
    int pid = self->process.pid;
    attachment_block block = target_attachment(self);
    char folder[OS_PATH_MAX];
    find_mapped_ledger(make_phrase("/proc/%d/maps", self->tid).text, folder);
    if (folder[0]) {
        return format_string(
            "it is already being recorded, in %s; use 'tenure report' on that%s", folder,
            block.version ? make_phrase(", or 'tenure detach %d' first", pid).text : "");
    }
    if (block.version
            ? block.version != ATTACHMENT_VERSION
            : target_module_named(self, "libtenure_preload") && !target_attachment_address(self)) {
        return copy_string("it has the library of another release of tenure; use that release, "
                           "or " START_ANEW);
    }
    if (block.state != ATTACHMENT_OFF && block.state != ATTACHMENT_STOPPED) {
        return format_string("it is already being recorded, or was until lately; try 'tenure "
                             "detach %d' first",
                             pid);
    }
    char *cause = NULL;
    for (size_t i = 0; i < self->modules.count && !cause; i++) {
        cause = why_malloc_is_out_of_reach(self, &self->modules.items[i]);
    }
    return cause;
}

char *why_not_detachable(const target *self) {
    attachment_block block = target_attachment(self);
    char folder[OS_PATH_MAX];
    find_mapped_ledger(make_phrase("/proc/%d/maps", self->tid).text, folder);
    if (block.version == ATTACHMENT_VERSION && block.state != ATTACHMENT_OFF) {
        return NULL;
    }
    return copy_string(folder[0] ? "it records by its own calls of tenure.h, or with another "
                                   "release of tenure, so only that can stop it"
                                 : "it is not being recorded");
}

/* The hooks run on every thread, so all must have the filters that are read of one. */
char *why_filters_are_unknown(const target *self) {
    id_list threads = threads_of(self->process.pid);
    thread_status first = status_of_thread(self->tid);
    bool are_alike = true;
    for (size_t i = 0; i < threads.count; i++) {
        thread_status each = status_of_thread(threads.items[i]);
        are_alike &= has_ended(each) || has_ended(first) ||
                     (each.seccomp_mode == first.seccomp_mode &&
                      each.seccomp_filters == first.seccomp_filters);
    }
    free(threads.items);
    if (first.seccomp_mode == SECCOMP_MODE_FILTER && geteuid() != 0) {
        return copy_string(UNREADABLE_FILTER);
    }
    return first.seccomp_mode == SECCOMP_MODE_STRICT
               ? copy_string("it is in seccomp's strict mode, where loading a library would kill "
                             "it; " START_ANEW)
           : are_alike ? NULL
                       : copy_string("its threads have different seccomp filters, one of which "
                                     "might forbid tenure's calls; " START_ANEW);
}

char *why_filter_forbids(int tid) {
    thread_status own = status_of_thread(tid);
    const char *forbidden = NULL;
    if (own.seccomp_mode && check_filters_of(tid, own.user == 0, &forbidden) != 0) {
        return copy_string(UNREADABLE_FILTER);
    }
    return forbidden ? format_string("its seccomp filter may forbid %s, which tenure needs; allow "
                                     "that call, or " START_ANEW,
                                     forbidden)
                     : NULL;
}
