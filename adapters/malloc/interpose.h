/* What the adapter's files share. */
#pragma once

#include <dlfcn.h>
#include <tenure.h>

#define INTERPOSED __attribute__((visibility("default")))

/* The return address of the interposed function, where a sample's stack starts. */
#define CALLER __builtin_return_address(0)

#define FIND_NEXT(pointer, name) (*(void **)&(pointer) = dlsym(RTLD_NEXT, name))

extern __attribute__((visibility("hidden"))) tenure_heap *malloc_heap;

/* Looks up every function that the adapter forwards to, and begins sampling. The first call of any
 * hook does this, since dlsym takes the loader's lock, which is safe only before there are threads.
 */
void set_up_adapter(void);

/* Its parts, one for each file. */
void find_next_allocator(void);
void find_next_operators(void);
void find_next_process_calls(void);

/* The malloc that the adapter forwards to. */
const void *next_malloc(void);
