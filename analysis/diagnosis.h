/* What a process's sites and its resident memory come to, taken together. */
#pragma once

#include "analysis/findings.h"

/* Fills in the findings from the conclusion on. The sites must be in their final order. */
void diagnose(process_findings *findings, const process_tally *tally,
              tenure_symbolizer *symbolizer);
