/* What the hooks that take samples share. */
#pragma once

#include "core/recorder.h"
#include "sampler/sampler.h"

/* Readies the thread's random numbers and its id for this recording. */
void join_recording(void);

/* Takes the sample if its odds say so, and rotates if that is due. Returns whether it was kept. */
bool offer(sampled_object object, int64_t now_ns);
