/* What the adapter's files share. */
#pragma once

#include <dlfcn.h>
#include <tenure.h>

#define INTERPOSED __attribute__((visibility("default")))

/* The return address of the interposed function, where a sample's stack starts. */
#define CALLER __builtin_return_address(0)

#define FIND_NEXT(pointer, name) (*(void **)&(pointer) = dlsym(RTLD_NEXT, name))

extern __attribute__((visibility("hidden"))) tenure_heap *malloc_heap;

/* Each looks up the functions that its file forwards to. The constructor calls them all, since
 * dlsym takes the loader's lock, which is safe only before there are threads. Whatever is called
 * even earlier calls its own. */
void find_next_allocator(void);
void find_next_operators(void);
void find_next_process_calls(void);

/* The malloc that the adapter forwards to. */
const void *next_malloc(void);
