/* A process that cannot see or read tenure's files gets copies, as files in its own memory. */
#include "cli/attach/loading.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/phrases.h"
#include "cli/attach/safe_point.h"
#include "cli/run/launch.h"
#include "platform/os.h"
#include "platform/preloading.h"
#include "platform/text_file.h"

/* The plan */

static bool is_glibc_s(const char *name) {
    static const char *const prefixes[] = {"libc.so", "libm.so", "libdl.so", "libpthread.so",
                                           "ld-"};
    bool is_one = false;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        is_one |= after_prefix(name, prefixes[i]) != NULL;
    }
    return is_one;
}

/* Beside tenure's own, where the tarball carries it, or else where this system's loader finds it.
 */
static char *find_library(const char *folder, const char *name) {
    static const char *const places[] = {"", "tenure/"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char *path = format_string("%s/%s%s", folder, places[i], name);
        if (access(path, R_OK) == 0) {
            return path;
        }
        free(path);
    }
    void *library = strstr(name, "tenure") ? NULL : dlopen(name, RTLD_LAZY);
    const struct link_map *module = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &module) == 0 ? copy_string(module->l_name)
                                                                     : NULL;
}

static string_list needs_of(const char *path) {
    string_list names = {0};
    int file = os_open(path, O_RDONLY);
    posix_fadvise(file, 0, 0, POSIX_FADV_WILLNEED); /* or the thread would wait for the disk */
    elf_version(EV_CURRENT);
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ_MMAP, NULL);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        Elf_Data *entries = header.sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
        GElf_Dyn entry;
        for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
            const char *name =
                entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
            if (name && !is_glibc_s(name)) {
                APPEND(names) = copy_string(name);
            }
        }
    }
    elf_end(elf);
    os_close(file);
    return names;
}

static bool add_with_needs(load_plan *plan, const char *folder, const char *name) {
    for (size_t i = 0; i < plan->files.count; i++) {
        if (strcmp(plan->files.items[i].name, name) == 0) {
            return true;
        }
    }
    char *path = find_library(folder, name);
    if (!path) {
        return false;
    }
    string_list needs = needs_of(path);
    for (size_t i = 0; i < needs.count; i++) {
        add_with_needs(plan, folder, needs.items[i]);
    }
    string_list_free(&needs);
    APPEND(plan->files) = (library_file){copy_string(name), path, strstr(name, "tenure") != NULL};
    return true;
}

/* Before glibc 2.34, dlopen is in libdl, which few programs have, and libc has a private form. */
static void find_functions(load_plan *plan, const target *self) {
    const uintptr_t as_by_dlopen = 0x80000000;
    const target_module *libc = target_libc(self);
    const target_module *home =
        target_symbol(self, libc, "dlopen").start ? libc : target_module_named(self, "libdl");
    plan->open = target_symbol(self, home, "dlopen").start;
    plan->last_error = target_symbol(self, home, "dlerror").start;
    if (!plan->open) {
        plan->open = target_symbol(self, libc, "__libc_dlopen_mode").start;
        plan->extra_flags = as_by_dlopen;
    }
    plan->make_file = target_symbol(self, libc, "memfd_create").start;
    plan->close_file = target_symbol(self, libc, "close").start;
}

char *plan_loading(load_plan *plan, const target *self) {
    *plan = (load_plan){0};
    char *folder = library_folder();
    add_with_needs(plan, folder, ARCH_UNWIND_LIBRARY); /* the report says if it is missing */
    char *cause = add_with_needs(plan, folder, PRELOAD_LIBRARY)
                      ? NULL
                      : format_string("cannot read %s/" PRELOAD_LIBRARY
                                      "; was tenure installed by scripts/install?",
                                      folder);
    free(folder);
    const char *path = cause ? NULL : plan->files.items[plan->files.count - 1].path;
    plan->shared_path = path && target_shares(self, path) ? path : NULL;
    find_functions(plan, self);
    return cause || (plan->open && plan->make_file)
               ? cause
               : copy_string("its glibc is too old; tenure needs 2.28 or later");
}

void load_plan_free(load_plan *plan) {
    for (size_t i = 0; i < plan->files.count; i++) {
        free(plan->files.items[i].name);
        free(plan->files.items[i].path);
    }
    free(plan->files.items);
}

/* The loading */

typedef struct loading {
    const load_plan *plan;
    const target *self;
    borrowed_thread *thread;
    char *error; /* of the latest failure */
} loading;

static bool fail(loading *work, char *error) {
    free(work->error);
    work->error = error;
    return false;
}

/* Asking for the message also keeps it from the program. */
static bool open_library(loading *work, const char *path, const library_file *file) {
    const load_plan *plan = work->plan;
    uintptr_t flags = RTLD_NOW | (strstr(file->name, "libunwind") ? RTLD_DEEPBIND : 0);
    if (thread_call(work->thread, plan->open, thread_text(work->thread, path),
                    flags | plan->extra_flags, 0)) {
        return true;
    }
    uintptr_t message = plan->last_error ? thread_call(work->thread, plan->last_error, 0, 0, 0) : 0;
    return fail(work,
                message ? target_text(work->self, message) : copy_string("no cause is given"));
}

static bool copy_file(const char *from, const char *to) {
    int source = os_open(from, O_RDONLY);
    int copy = source < 0 ? source : os_open(to, O_WRONLY);
    ssize_t size = copy;
    while (size >= 0 && (size = sendfile(copy, source, NULL, INT32_MAX)) > 0) {
    }
    os_close(copy);
    os_close(source);
    return size == 0;
}

/* The loader takes a name that it knows for the same library, and descriptors are used again. So
 * each copy gets a spelling of its own. */
static bool open_copy(loading *work, size_t number) {
    const library_file *file = &work->plan->files.items[number];
    borrowed_thread *thread = work->thread;
    int copy = (int)thread_call(thread, work->plan->make_file, thread_text(thread, file->name),
                                MFD_CLOEXEC, 0);
    if (copy < 0 || thread->failure) {
        return fail(work, copy_string("it can open no file in memory for a copy"));
    }
    char *path = format_string("/proc/thread-self/%.*sfd/%d", 2 * ((int)number + 1),
                               "././././././././././././././././", copy);
    bool is_open = copy_file(file->path, make_phrase("/proc/%d/fd/%d", thread->tid, copy).text)
                       ? open_library(work, path, file)
                       : fail(work, format_string("%s could not be copied to it", file->path));
    thread_call(thread, work->plan->close_file, (uintptr_t)copy, 0, 0);
    free(path);
    return is_open;
}

/* Its own build of a library suits it best, and the program may come to load that too. */
static bool open_copies(loading *work) {
    bool is_open = false;
    for (size_t i = 0; i < work->plan->files.count; i++) {
        const library_file *file = &work->plan->files.items[i];
        is_open = (file->is_own ? target_module_named(work->self, file->name) != NULL
                                : open_library(work, file->name, file)) ||
                  open_copy(work, i);
        if (!is_open && after_prefix(file->name, "libtenure")) {
            break;
        }
    }
    return is_open;
}

char *load_libraries(load_plan *plan, target *self, borrowed_thread *thread) {
    loading work = {plan, self, thread, NULL};
    const target_module *present = target_module_named(self, PRELOAD_LIBRARY);
    const library_file *last = &plan->files.items[plan->files.count - 1];
    bool is_open = present || (plan->shared_path && open_library(&work, last->path, last));
    if (!is_open || (present && strstr(present->path, "memfd:"))) {
        plan->shared_path = NULL;
        is_open = is_open || open_copies(&work);
    }
    if (is_open && !present) {
        target_refresh(self);
    }
    const char *remedy = !work.error ? ""
                         : strstr(work.error, "GLIBC_")
                             ? "; tenure's tarball runs on an older glibc"
                         : strstr(work.error, "No such file")
                             ? "; it must see tenure's files at the same path, or have /proc"
                             : "";
    char *cause = thread->failure ? why_call_failed(thread)
                  : is_open
                      ? NULL
                      : format_string("it cannot load tenure's library: %s%s", work.error, remedy);
    free(work.error);
    return cause;
}
