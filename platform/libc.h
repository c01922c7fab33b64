/* What tenure knows of the C library beyond its documented interface. Support for another one is a
 * folder like glibc/. Nothing here takes a lock or allocates, unless it says so. */
#pragma once

#include <link.h>

#include "base/address_range.h"
#include "platform/glibc/inlines.h"

/* Modules */

typedef struct loaded_module {
    address_range range;
    const struct link_map *link_map;
} loaded_module;

/* The program or library that holds the address, or all zero. */
loaded_module libc_module_at(const void *address);

/* How that is done before glibc 2.35: by a walk of the loader's list. */
loaded_module libc_listed_module_at(const void *address);

static inline address_range module_range_at(const void *address) {
    return libc_module_at(address).range;
}

static inline bool share_a_module(const void *first, const void *second) {
    return range_contains(module_range_at(first), (uintptr_t)second);
}

/* Points a library's calls of an imported function elsewhere. Returns where they went before, or
 * NULL if nothing was changed. */
void *libc_swap_import(const void *in_library, const char *name, void *replacement);

/* The module's own function of that name, or NULL. */
void *libc_exported_function(const void *in_module, const char *name);

typedef struct redirection {
    const char *name;
    void *from, *to;
} redirection;

/* From now on, a look-up of the name that would find `from` finds `to`, whatever its scope. The
 * calls of that function's own module stay as they are. Takes the loader's lock. */
void libc_redirect_look_ups(redirection change);

/* The same, and also for what is bound already. The functions must all be of one module. */
void libc_redirect_callers(const redirection *changes, size_t count);

/* As if a library with the replacements had been preloaded: the functions' own modules call them
 * too. Only libunwind's calls stay as they are, since tenure calls it from the hooks. False if the
 * system refused a change, so that some calls are missed. */
bool libc_interpose(const redirection *changes, size_t count);

/* Takes back either of the last two, also in modules that were loaded since. */
void libc_undo_redirections(const redirection *changes, size_t count);

/* Whether the module comes after libc, so that a look-up finds libc's functions before its own. */
bool libc_comes_before(const void *in_module);

/* What a call of that name ends in, or NULL. Unlike dlsym, it never gives the stub by which a
 * program that is not position-independent takes a function's address. Takes the loader's lock. */
void *libc_function_in_force(const char *name);

/* Stacks */

/* An address in the highest page of the calling thread's stack. */
uintptr_t libc_own_stack_top(void);

/* The main thread's frames lie below this, and its arguments and environment above. */
uintptr_t libc_main_frames_end(void);

/* The return address that makecontext plants at the bottom of a coroutine's stack. */
uintptr_t libc_coroutine_bottom(void);

/* If the thread is inside exit(), where the registers of that function's caller are saved. Beneath
 * them lie only the C library's frames, with stale words in their gaps. Otherwise `stack.start`. */
uintptr_t libc_start_of_frames_before_exit(address_range stack);

/* Threads. A pthread_t is the address of the thread's descriptor. */

bool libc_is_thread_descriptor(uintptr_t address); /* which may be unmapped */
uintptr_t libc_stack_start(uintptr_t descriptor, size_t stack_size);

typedef struct libc_thread {
    int os_id;           /* 0 once it has exited */
    address_range stack; /* empty for the main thread, whose stack the kernel made */
    bool is_cached;      /* its stack awaits another thread */
    address_range locals;
    address_range module_locals; /* pointers to those of modules that were loaded later */
    address_range descriptor;    /* what is still in use of it */
    address_range whole;         /* all three, and the guard */
} libc_thread;

/* The calling thread's thread-local data of a module that was loaded with the program, given
 * any of that data. Every thread has its own at the same distance from its descriptor. */
address_range libc_own_module_locals(const void *in_module, const void *own_local);

/* Calls dlsym, so call it in the host, before the next function is called in a clone. */
void libc_prepare_thread_list(void);

/* Visits the threads that run, await a join, or have left their stack in libc's cache. No other
 * thread may be running. False if the list cannot be read. */
typedef void libc_thread_visitor(void *context, libc_thread thread);
bool libc_list_threads(libc_thread_visitor *visit, void *context);
