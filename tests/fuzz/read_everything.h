#pragma once

#include <stddef.h>
#include <stdint.h>

extern size_t chunks_read;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
