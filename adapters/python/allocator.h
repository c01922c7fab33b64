/* The functions that take the place of Python's allocator for objects and buffers. */
#pragma once

/* Returns NULL, or why it cannot be done. Python may be running meanwhile. */
const char *hook_allocator(void);
void unhook_allocator(void);

/* For a forked child, or all workers would sample the same requests. */
void draw_gap_anew(void);

/* For a block that may be a sample, before its memory can be used again. */
void note_python_free(const void *block);

/* For the search's clone, where an allocation could wait for ever. */
void refuse_allocations(void);
