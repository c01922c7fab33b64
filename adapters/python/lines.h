/* From an instruction to its line. Python's own function for this can take a lock. */
#pragma once

#include "adapters/python/objects.h"

/* 0 if the instruction belongs to none. */
int line_at(const py_object *code, ptrdiff_t instruction);
