/* What /proc says about a process. A value that cannot be read is 0, or the empty string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names a process for as long as the machine is up: the id alone can be reused. */
typedef struct process_identity {
    int pid;
    uint64_t start_ticks; /* since boot; exec does not change it */
} process_identity;

typedef struct process_memory {
    uint64_t virtual_bytes, data_bytes, peak_bytes;
    uint64_t resident_bytes;                            /* 0 only if nothing is known */
    uint64_t anonymous_bytes, file_bytes, shared_bytes; /* its parts; all 0 if they are unknown */
} process_memory;

enum { BOOT_ID_SIZE = 37 };

process_identity process_identify(int pid);
process_identity process_identify_self(void);
bool process_is_running(process_identity process);
process_memory process_own_memory(void);
unsigned process_own_thread_count(void);
unsigned process_own_seccomp_filters(void); /* of this thread; at most 1 before Linux 5.9 */
int64_t process_own_run_delay_ns(void);     /* for which its main thread has waited for a core */
uint64_t process_own_pid_namespace(void);
void process_boot_id(char id[BOOT_ID_SIZE]);

/* A server may have written its title over the name by which it was started. Unless `name` still
 * fits the program's file, this replaces it by the name of that. */
void process_restore_name(char *name, size_t capacity);

/* Reads, once, what the next two functions go by. They call it if nobody has. */
void process_inspect_sandbox(void);

/* As at the first call, and true if it cannot be told. A seccomp filter that the host installs
 * later is checked beforehand. */
bool process_has_inherited_filter(void);

/* Gives this thread an empty table of its own, if the system allows it. Without close_range that
 * takes unshare, which a filter of the host's was not checked for. */
void process_leave_descriptor_table(bool may_unshare);

/* As mincore, and safe under a seccomp filter that kills for it. Returns 0, -ENOMEM if the range is
 * no longer mapped, or another negated errno if it cannot be told. */
int process_own_resident_pages(uintptr_t start, size_t size, uint8_t *pages);
