#pragma once

#include <stdlib.h>

#include "base/offline/memory.h"

static inline int compare_doubles(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

/* Sorts the values. */
static inline double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
