#include "cli/attach/stack_walk.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>

struct stack_walker {
    target *self;
    Dwfl *modules;
    int own_file;
    Elf *own_program; /* tells libdw the processor */

    const borrowed_thread *thread;
    frame_visitor *visit;
    void *context;
    bool is_innermost;
};

/* Modules */

/* libdw reads a module from memory if its file was deleted, but knows nothing of containers. */
static int find_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                     char **path, Elf **elf) {
    if (name[0] != '/' || strstr(name, " (deleted)")) {
        return dwfl_linux_proc_find_elf(module, data, name, base, path, elf);
    }
    char *inside = target_path(*data, name);
    struct stat status;
    const char *found = stat(inside, &status) == 0 ? inside : name; /* the latter after a chroot */
    int file = stat(found, &status) == 0 && S_ISREG(status.st_mode) ? os_open(found, O_RDONLY) : -1;
    free(inside);
    return file < 0 ? -1 : file;
}

static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *path, const char *link, GElf_Word checksum,
                              char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)checksum,
        (void)found;
    return -1;
}

/* Now, so that no thread waits for it. */
static int load_unwind_data(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                            void *self) {
    (void)name;
    *data = self;
    if (target_module_at(self, base)) {
        dwfl_module_eh_cfi(module, &(Dwarf_Addr){0});
    }
    return DWARF_CB_OK;
}

/* The thread. libdw could read it too, but would stop at a signed return address. */

static pid_t list_no_threads(Dwfl *modules, void *walker, void **thread) {
    (void)modules, (void)walker, (void)thread;
    return 0;
}

static bool find_thread(Dwfl *modules, pid_t tid, void *walker, void **thread) {
    (void)modules, (void)tid;
    *thread = walker;
    return true;
}

static bool read_word(Dwfl *modules, Dwarf_Addr address, Dwarf_Word *word, void *context) {
    (void)modules;
    const stack_walker *walker = context;
    bool is_read = target_read(walker->self, address, word, sizeof *word);
    *word = is_read ? arch_without_signature(*word) : 0;
    return is_read;
}

static bool set_registers(Dwfl_Thread *thread, void *context) {
    const general_registers *registers = &((stack_walker *)context)->thread->saved.general;
    Dwarf_Word values[MAX_NUMBERED_REGISTERS];
    unsigned count = machine_numbered_registers(registers, values);
    dwfl_thread_state_register_pc(thread, machine_pc(registers));
    return dwfl_thread_state_registers(thread, 0, count, values);
}

/* The whole */

stack_walker *walker_open(target *self) {
    static const Dwfl_Callbacks files = {.find_elf = find_file,
                                         .find_debuginfo = find_no_debug_file};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = list_no_threads,
                                                  .get_thread = find_thread,
                                                  .memory_read = read_word,
                                                  .set_initial_registers = set_registers};
    stack_walker *walker = NEW(stack_walker);
    walker->self = self;
    walker->modules = dwfl_begin(&files);
    walker->own_file = os_open("/proc/self/exe", O_RDONLY);
    walker->own_program = elf_begin(walker->own_file, ELF_C_READ_MMAP, NULL);
    if (walker->modules && walker->own_program &&
        dwfl_linux_proc_report(walker->modules, self->tid) == 0 &&
        dwfl_report_end(walker->modules, NULL, NULL) == 0 &&
        dwfl_attach_state(walker->modules, walker->own_program, self->tid, &threads, walker)) {
        dwfl_getmodules(walker->modules, load_unwind_data, self, 0);
        return walker;
    }
    walker_close(walker);
    return NULL;
}

void walker_close(stack_walker *walker) {
    if (walker) {
        dwfl_end(walker->modules);
        elf_end(walker->own_program);
        os_close(walker->own_file);
        free(walker);
    }
}

/* On some processors that code has no unwind data to say so. */
static bool returns_from_signal(const target *self, uintptr_t address) {
    const uint64_t known = ARCH_SIGNAL_RETURN_CODE;
    uint64_t code = 0;
    return known && target_read(self, address, &code, sizeof code) && code == known;
}

static int take_frame(Dwfl_Frame *frame, void *context) {
    stack_walker *walker = context;
    Dwarf_Addr pc = 0;
    bool is_interrupted = false;
    if (!dwfl_frame_pc(frame, &pc, &is_interrupted)) {
        return DWARF_CB_ABORT;
    }
    bool is_below_signal =
        (is_interrupted && !walker->is_innermost) || returns_from_signal(walker->self, pc);
    walker->is_innermost = false;
    return walker->visit(walker->context, pc - !is_interrupted, is_below_signal) ? DWARF_CB_OK
                                                                                 : DWARF_CB_ABORT;
}

void walk_frames(stack_walker *walker, const borrowed_thread *thread, frame_visitor *visit,
                 void *context) {
    walker->thread = thread;
    walker->visit = visit;
    walker->context = context;
    walker->is_innermost = true;
    dwfl_getthread_frames(walker->modules, thread->tid, take_frame, walker);
}
