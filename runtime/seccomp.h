/* What the host's seccomp filters forbid. Children of fork inherit it, as they do the filters. */
#pragma once

#include <stdbool.h>

bool seccomp_forbids_thread(void);
