/* Writing a chunk: the one function that hooks, the background thread and the host all end up in.
 */
#pragma once

#include "runtime/recorder.h"

/* Call with the rotation lock held. */
tenure_status rotate(process_end end);

/* On the schedule, after a jump, or on request. Never waits for another thread's rotation. */
void rotate_if_due(int64_t now_ns);

bool rotation_sees_jump(void);

/* False in a child of vfork or clone, which must leave its parent's recording alone. */
bool is_recording_this_process(void);
