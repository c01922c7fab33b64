#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Sorts in place; qsort would call malloc. */
void sort_items(void *items, size_t count, size_t item_size,
                bool (*is_before)(const void *, const void *));
