/* Finds the chunks at a path, checks them, and reads from each what it is and whose. */
#pragma once

#include "decoder/reader.h"

/* Adds the chunks in the file, or under the folder, and a problem for each that cannot be read. */
void list_chunks(tenure_reader *reader, const char *path);

/* `fault` goes on from the file's name: "is empty". */
void note_problem(tenure_reader *reader, const char *path, size_t offset, const char *fault);
