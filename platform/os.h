/* The recorder's one layer over the kernel. Calls go straight to the kernel, so they leave errno
 * alone, are no cancellation points and reach no interposer. A failure is a negated errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "platform/arch.h"

enum { OS_PATH_MAX = 4096 };
enum { OS_SHARED_FOLDER = 0755, OS_GROUP_FOLDER = 0770, OS_PRIVATE_FOLDER = 0700 };

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Memory */

size_t os_page_size(void);
void *os_map(size_t size);        /* zeroed; NULL on failure */
void *os_map_sparse(size_t size); /* for what is mostly never touched */
void *os_map_shared(size_t size); /* the same, shared with children */
void *os_map_inaccessible(size_t size);
void *os_remap(void *start, size_t size, size_t new_size);

/* One page. It takes the place of `earlier`, unless that is NULL, with no moment in between. After
 * a failure, `earlier` must be forgotten. */
void *os_map_file_unreadable(int file, void *earlier);

void *os_map_file(int file, size_t size);
void os_unmap(void *start, size_t size);
void os_zero(void *start, size_t size); /* and gives whole pages back */
int os_make_readable(uintptr_t start, size_t size);
int os_mincore(uintptr_t start, size_t size, uint8_t *pages); /* for process_own_resident_pages */
bool os_is_readable(uintptr_t address);
bool os_read_word(const void *address, uintptr_t *word); /* even if it is unmapped meanwhile */
bool os_word_equals(const uint32_t *address, uint32_t expected); /* false if it is unmapped */

/* Time and chance */

int64_t os_monotonic_ns(void);
int64_t os_wall_ns(void);
int64_t os_thread_cpu_ns(void);
uint64_t os_random_seed(void);

typedef struct cpu_times {
    double user_s, system_s; /* NaN if the kernel will not say */
} cpu_times;

cpu_times os_cpu_times(bool is_for_thread);
unsigned os_usable_cores(void); /* 0 if unknown */

/* Processes and threads */

enum { OS_THREAD_NAME_MAX = 16 };

int os_process_id(void);
int os_thread_id(void);
uint32_t os_user_id(void);
bool os_thread_exists(int thread_id);
void os_thread_name(char name[OS_THREAD_NAME_MAX]);
void os_name_thread(const char *name);
void os_yield(void);
void os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns);
void os_wake_all(_Atomic uint32_t *word);
uint64_t os_block_signals(void); /* returns the mask to restore */
void os_restore_signals(uint64_t mask);
bool os_is_on_signal_stack(uintptr_t address);

/* For process_leave_descriptor_table. */
int os_close_all_in_copy(void);
int os_unshare_descriptors(void);

/* Clones */

/* As fork, but with no handlers, and no signal when the child ends. It shares the descriptors,
 * since copies would keep open what the parent closes. */
int os_clone_quietly(void);
int os_reap(int pid, int *status); /* 0 while it runs */
void os_kill(int pid);
void os_handle_alarms(void (*handler)(int signal)); /* never in the host */
void os_set_alarm(int64_t ns);
int os_parent_id(void); /* of the process, whichever of its threads made the clone */
void os_forbid_core_dump(void);
__attribute__((noreturn)) void os_exit(int status);

/* Files. Block signals around a call that writes: it then takes back the SIGXFSZ that it raised. */

int os_open(const char *path, int flags); /* close-on-exec; a new file is its owner's alone */
int os_open_in(int folder, const char *name, int flags);
int os_open_in_memory(void);
void os_close(int file);
long os_read_at(int file, void *bytes, size_t size, uint64_t offset);
long os_read_text(const char *path, char *text, size_t capacity); /* always terminates `text` */
int os_write_at(int file, const void *bytes, size_t size, uint64_t offset); /* all, or an error */
int os_truncate(int file, uint64_t size);
int os_flock(int file, int operation);
int os_stat(const char *path, struct stat *status); /* of a link, not of its target */
int os_fstat(int file, struct stat *status);
int os_access(const char *path, int mode);
int os_rename(const char *from, const char *to);
int os_unlink(const char *path);
int os_rename_in(int folder, const char *from, const char *to);
int os_unlink_in(int folder, const char *name);
int os_mkdir(const char *path, unsigned mode);
int os_make_writable_folder(char *absolute_path); /* with its parents, unless it is there */
int os_chmod(const char *path, unsigned mode);
int os_rmdir(const char *path);
int os_chown(const char *path, uint32_t user); /* a link, not its target */
int os_fchown(int file, uint32_t user);
long os_read_link(const char *path, char target[OS_PATH_MAX]);
int os_absolute_path(const char *path, char absolute[OS_PATH_MAX]);
int os_join_path(char joined[OS_PATH_MAX], const char *folder, const char *name);
int os_list_folder(const char *path, void (*visit)(void *context, const char *name), void *context);

/* The text of a negated errno. Unlike strerror, it takes no lock and allocates nothing. */
const char *os_error_text(int error);
