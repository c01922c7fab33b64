#include "core/recorder.h"

recorder_state recorder;
__thread thread_state this_thread;

__thread uint64_t tenure_countdown;

_Static_assert(sizeof this_thread + sizeof tenure_countdown <= 64, "see thread_state");
