#pragma once

#include "decoder/reader.h"

/* Adds the notes of a file that format/escapes.h describes. Returns NULL, or what is wrong. */
const char *read_escapes(tenure_reader *reader, const char *path);
