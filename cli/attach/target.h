/* A running process as /proc shows it: its threads, its memory and its modules. Nothing here stops
 * or changes it. Modules are read from memory, since their files may be gone, or in a container. */
#pragma once

#include "base/address_range.h"
#include "base/offline/memory.h"
#include "platform/attachment.h"
#include "platform/os.h"
#include "platform/process.h"

typedef struct thread_status {
    char state; /* as ps has it; 0 if there is no such thread */
    char name[64];
    int process, parent, tracer;
    uint32_t user, real_user;
    unsigned seccomp_mode, seccomp_filters;
} thread_status;

thread_status status_of_thread(int tid);

static inline bool has_ended(thread_status status) {
    return !status.state || status.state == 'Z' || status.state == 'X';
}

/* Free the items. */
typedef LIST(int) id_list;

id_list numbered_entries(const char *folder);

/* Those that have not ended. The main thread comes first. */
id_list threads_of(int pid);
id_list children_of(int pid);

typedef struct target_mapping {
    address_range range;
    bool is_accessible, is_main_stack;
} target_mapping;

typedef struct target_module {
    char *path;
    address_range range;
    uintptr_t spare_code; /* the unused end of its last page of code */
    size_t spare_size;
    uintptr_t bias, symbols, names, hashes;
    bool is_program, is_loader;
} target_module;

typedef struct target {
    process_identity process;
    int tid; /* of a thread that runs, since an ended main thread shows nothing */
    thread_status status;
    int memory;
    LIST(target_mapping) mappings;
    LIST(target_module) modules;
} target;

/* Returns 0 or a negated errno. Close it in any case. */
int target_open(target *self, int pid);
void target_close(target *self);

/* Reads the mappings and the modules again. */
void target_refresh(target *self);

bool target_read(const target *self, uintptr_t address, void *bytes, size_t size);
char *target_text(const target *self, uintptr_t address); /* free it */

/* The path by which this process reaches one of the target's. Free it. */
char *target_path(const target *self, const char *path);

/* Whether the absolute path names the same file for both. */
bool target_shares(const target *self, const char *path);

bool target_has_folder(const target *self, const char *path); /* and not just a link to one */

/* Paths in /proc of its modules that their own paths do not lead to from here, since they are in a
 * container or have been replaced. */
string_list files_out_of_sight(target *self);

/* The first whose file's name starts so, or NULL. */
const target_module *target_module_named(const target *self, const char *prefix);
const target_module *target_module_at(const target *self, uintptr_t address);
const target_module *target_libc(const target *self);

/* Empty unless the module, which may be NULL, exports it. */
address_range target_symbol(const target *self, const target_module *module, const char *name);

/* 0 unless the preloaded library is there. */
uintptr_t target_attachment_address(const target *self);

/* All zero unless it is there and set up. */
attachment_block target_attachment(const target *self);
attachment_state target_state(const target *self);
