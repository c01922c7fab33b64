/* Call instructions, in every processor's code: a recording can come from another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns up to four bytes, or 0 if they are not code. */
typedef uint32_t (*code_reader)(void *file, uint64_t address, size_t size);

/* For the call that ends at `end`, the slot in the global offset table that has its callee. 0 if it
 * is another kind of call. `machine` is that of the ELF header. */
uint64_t import_slot_of_call(unsigned machine, code_reader code_at, void *file, uint64_t end);

/* Whether these eight bytes of code may end with a call of any kind. */
bool ends_with_call(unsigned machine, uint64_t code);
