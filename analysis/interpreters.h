/* Interpreters, which at their shutdown drop their heaps without freeing what is in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <tenure_reader.h>

bool is_interpreter(const tenure_module *module); /* which may be NULL */
bool runs_in_interpreter(const tenure_trace *trace);
