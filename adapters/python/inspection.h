/* What a sample turns out to be. Python writes an object's header only after its allocation, so a
 * sample is read at the next one. Call these with the GIL held. */
#pragma once

#include "adapters/python/objects.h"

void await_inspection(const void *block, size_t size);

/* Returns whether it needs another look. */
bool inspect_latest_sample(void);

/* Any thread may call this one. */
void inspect_before_free(const void *block);

void forget_inspections(void);

/* The addresses that are kept here hold nothing. */
void exclude_inspections(tenure_search *search);
