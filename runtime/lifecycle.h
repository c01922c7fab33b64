#pragma once

/* Call these under the control lock. The second does the first too, and loads the unwinder. */
void follow_forks(void);
void prepare_for_stacks(void);
