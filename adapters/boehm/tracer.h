/* Lets the search for paths through libgc's heap. */
#pragma once

#include "adapters/boehm/collector.h"

/* Call once libgc has been found. */
void set_up_tracer(void);

/* Call from the collection's hook. */
void tracer_note_event(GC_EventType event);
