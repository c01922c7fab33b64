/* What the adapter's files share. */
#pragma once

#include <dlfcn.h>
#include <tenure.h>

#include "base/address_range.h"

#define INTERPOSED __attribute__((visibility("default")))

/* The return address of the interposed function, where a sample's stack starts. */
#define CALLER __builtin_return_address(0)

#define FIND_NEXT(pointer, name) (*(void **)&(pointer) = dlsym(RTLD_NEXT, name))

/* A member of the file's `next`, for what an allocator calls before the adapter is set up. The
 * look-ups in `find` must all succeed, since only then do they not allocate. */
#define NEXT_FOUND_BY(find, name) (__builtin_expect(!next.name, 0) ? find() : (void)0, next.name)

extern __attribute__((visibility("hidden"))) tenure_heap *malloc_heap;

/* Looks up every function that the adapter forwards to, and begins sampling. The first call of any
 * hook does this, since dlsym takes the loader's lock, which is safe only before there are threads.
 */
void set_up_adapter(void);

/* The part that needs no look-up. */
void begin_sampling(void);

/* Its other parts, one for each file. */
void find_next_allocator(void);
void find_next_locks(void);
void find_next_mappings(void);
void find_next_operators(void);
void find_next_process_calls(void);
void find_next_restrictions(void);

/* Whether the next malloc is libc's own. */
bool allocator_is_libc(void);

/* Whether code is in the module of the next malloc, and that is not libc. */
bool is_in_allocator(const void *address);
