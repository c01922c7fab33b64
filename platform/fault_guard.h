/* For the clone alone, since it replaces signal handlers for good. */
#pragma once

#include <stdbool.h>

/* Makes the call. False if a bad address or an abort cut it short. */
bool survives_call(void (*call)(void *context), void *context);
