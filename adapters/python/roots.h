/* The roots that have names in Python: globals, class attributes and local variables. Only the main
 * interpreter's count, so a subinterpreter's objects have no holders. */
#pragma once

#include "adapters/python/image.h"

/* Follows each kind before it lists the next. */
void list_named_roots(tenure_search *search);
