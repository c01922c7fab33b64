/* Writing a chunk: hooks, the background thread and the host all end up here. */
#pragma once

#include "runtime/paths.h"

/* Call these two with the rotation lock held. The first waits for a search that is under way. The
 * second begins one if the options ask for one at the end. */
tenure_status rotate(process_end end);
void search_at_end(search_occasion occasion);

/* On the schedule, after a jump, or on request. Never waits for another thread's rotation. */
void rotate_if_due(int64_t now_ns);

bool rotation_sees_jump(void);

/* False in a child of vfork or clone, which must leave its parent's recording alone. */
bool is_recording_this_process(void);
