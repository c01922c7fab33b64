/* The table of hooks: every function that the preloaded library replaces. The replacement is this
 * library's function of that name, and `next` has the one that the program would otherwise call. */
#pragma once

#include <dlfcn.h>
#include <grp.h>
#include <linux/capability.h>
#include <malloc.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <tenure.h>
#include <threads.h>
#include <unistd.h>

#include "platform/escape_cause.h"
#include "platform/libc.h"

int capset(cap_user_header_t header, cap_user_data_t data); /* libc has it, but no header for it */

/* calloc comes after all that the next allocator might call as it starts, since an old dlsym calls
 * it. It comes before what an old glibc lacks, since a failed dlsym starts that allocator. */
/* clang-format off */
#define MEMORY_HOOKS(X) \
    X(free) X(realloc) X(reallocarray) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(valloc) X(pvalloc) X(malloc_usable_size) X(malloc) X(mmap) X(mmap64) X(munmap) X(mremap) \
    X(pthread_create) X(thrd_create)

#define LOCK_HOOKS(X) \
    X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_rwlock_rdlock) \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock)

#define CLOCKED_LOCK_HOOKS(X) \
    X(pthread_mutex_clocklock) X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock)

#define PROCESS_HOOKS(X) \
    X(exit) X(_exit) X(_Exit) X(daemon) X(execve) X(fexecve) X(execvpe) X(execv) \
    X(execvp) X(execl) X(execle) X(execlp) X(posix_spawn) X(posix_spawnp) X(system) X(popen) \
    X(unshare) X(setns) X(chroot) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) X(setgid) X(setegid) X(setregid) X(setresgid) \
    X(setgroups) X(initgroups) X(syscall) X(prctl) X(capset)

#define C_HOOKS(X) \
    MEMORY_HOOKS(X) LOCK_HOOKS(X) PROCESS_HOOKS(X) X(dlopen) X(calloc) \
    CLOCKED_LOCK_HOOKS(X) X(execveat)

/* These are not replaced, but must be the next library's too. */
#define TRY_LOCKS(X) X(pthread_mutex_trylock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_trywrlock)

/* C++'s operators, each with the basic form that its default calls, which comes before it. They
 * may have no next one, so operators.c looks them up. */
#define NEW_FORMS(X) \
    X(_Znwm, _Znwm) \
    X(_Znam, _Znwm) \
    X(_ZnwmRKSt9nothrow_t, _Znwm) \
    X(_ZnamRKSt9nothrow_t, _Znwm) \
    X(_ZnwmSt11align_val_t, _ZnwmSt11align_val_t) \
    X(_ZnamSt11align_val_t, _ZnwmSt11align_val_t) \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, _ZnwmSt11align_val_t) \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, _ZnwmSt11align_val_t)

#define DELETE_FORMS(X) \
    X(_ZdlPv, _ZdlPv) \
    X(_ZdaPv, _ZdlPv) \
    X(_ZdlPvm, _ZdlPv) \
    X(_ZdaPvm, _ZdlPv) \
    X(_ZdlPvRKSt9nothrow_t, _ZdlPv) \
    X(_ZdaPvRKSt9nothrow_t, _ZdlPv) \
    X(_ZdlPvSt11align_val_t, _ZdlPvSt11align_val_t) \
    X(_ZdaPvSt11align_val_t, _ZdlPvSt11align_val_t) \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t, _ZdlPvSt11align_val_t) \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t, _ZdlPvSt11align_val_t) \
    X(_ZdlPvmSt11align_val_t, _ZdlPvSt11align_val_t) \
    X(_ZdaPvmSt11align_val_t, _ZdlPvSt11align_val_t)
/* clang-format on */

#define DECLARE_NEXT(name) __typeof__(name) *name;
typedef struct next_functions {
    C_HOOKS(DECLARE_NEXT) TRY_LOCKS(DECLARE_NEXT)
} next_functions;

extern __attribute__((visibility("hidden"))) next_functions next;
extern __attribute__((visibility("hidden"))) tenure_heap *malloc_heap;

/* By `tenure attach`, so that the program's calls do not find the hooks by themselves. */
bool was_loaded_late(void);

/* The function that the program would call without this library, or NULL. */
void *look_up_next(const char *name);

/* For a function that this libc is too old to have, it returns one that fails. */
void *find_next(const char *name);
#define FIND_NEXT(name) (*(void **)&next.name = find_next(#name))

/* For what an allocator may call before the adapter is set up. */
#define NEXT(name) (__builtin_expect(!next.name, 0) ? (void)FIND_NEXT(name) : (void)0, next.name)

#define INTERPOSED __attribute__((visibility("default")))

/* The return address of the interposed function, where a sample's stack starts. */
#define CALLER __builtin_return_address(0)

/* Fills `next`, and begins sampling. The first call of any hook does this, since dlsym takes the
 * loader's lock, which is safe only before there are threads. The others are its parts. */
void set_up_adapter(void);
void note_next_allocator(void);
void find_next_operators(void);
void begin_sampling(void);
void hook_allocator_extensions(void);
void unhook_allocator_extensions(void);

/* The next C++ operator of that name if it is the allocator's own, and else NULL. */
void *allocators_operator(const char *name);

/* Lets `tenure attach` and `tenure detach` in. */
void offer_attachment(bool is_recording);

/* Call where the background thread is paused: a detach has a thread too. */
void await_detaching_thread(void);

/* Whether code is in the module of the next malloc, and that is not libc. */
bool is_in_allocator(const void *address);

/* The slow path of an allocation, for which tenure_sample_due was true. Returns the block. */
void *recorded(void *block, size_t size, const void *caller);

/* Call once the environment has been read, before the program runs. */
void prepare_for_exec(void);

/* The same after an attach. Without a `library`, the programs that it starts are noted as escaped.
 */
void carry_across_exec(const char *library, const char *options, uint64_t run_id,
                       bool leaves_out_children);

/* ESCAPE_NONE takes the note back. */
void note_escape(const char *program, escape_cause cause);

/* Call before the process changes its root folder, and the second if that fails. */
void note_new_root(const char *root);
void withdraw_new_root(void);
