#include "runtime/recorder.h"

recorder_state recorder;
__thread thread_state this_thread;

__thread uint64_t tenure_countdown;
_Alignas(ARCH_MIN_PAGE_SIZE) uint64_t tenure_filter[TENURE_FILTER_WORDS];

_Static_assert(sizeof this_thread + sizeof tenure_countdown <= 64, "see thread_state");
