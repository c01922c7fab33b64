#pragma once

void follow_forks(void);

/* The same, and loads the unwinder. Call under the control lock. */
void prepare_for_stacks(void);
