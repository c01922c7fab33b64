/* The clone lacks the registers of the host's other threads, and one of them may hold the only
 * pointer to an object, and so to all that hangs from it. But a thread has few registers: it cannot
 * be holding many objects from one stack that are not linked to one another. */
#pragma once

#include "holders/search.h"

/* Leaves a sample lost only if it is one of many such. That goes for those whose own threads still
 * exist, and for all while any thread is running. */
void doubt_what_registers_could_hold(tenure_search *search);
