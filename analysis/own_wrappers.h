/* Recognises a program's own allocation wrappers from what their callers do with the memory. */
#pragma once

#include "analysis/wrappers.h"

/* Adds them to the filter. It goes by the end of the whole recording, so that a site has one name
 * in every command and under every filter. */
void learn_wrappers(wrapper_filter *filter, tenure_reader *reader);
