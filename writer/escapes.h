/* Notes of programs that run unrecorded. Takes no lock, so that it is safe after vfork. */
#pragma once

#include "writer/recording_folder.h"

/* A NULL `cause` takes back the note that this process has just left. */
void escapes_note(const recording_folder *folder, const char *program, const char *cause);
