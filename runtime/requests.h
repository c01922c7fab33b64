#pragma once

#include <tenure_host.h>

/* As tenure_process_ending. If exit() is the caller, no frame of the host's lies beneath it. */
void note_process_ending(tenure_ending ending, bool is_called_by_exit);
