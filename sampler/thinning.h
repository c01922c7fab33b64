#pragma once

#include "sampler/sample_table.h"

/* Drops a quarter of the samples or slightly more, and lowers the probability of the others, as if
 * all had been taken at a larger interval. Returns that interval. Call with the table's lock. */
double thin_samples(sample_table *table);
