#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As an allocator's used_bytes. */
uint64_t glibc_used_bytes(bool is_in_hook, int64_t allowed_ns);
