#pragma once

#include <tenure.h>

/* Sets the text of tenure_last_error, and returns `status`. */
__attribute__((format(printf, 2, 3))) tenure_status fail_with(tenure_status status,
                                                              const char *format, ...);

/* The same for the statuses that have no details. Others pass through. */
tenure_status explain(tenure_status status);
