/* Keeps dead lists, tuples and dicts off their free lists, so that each new one is allocated. */
#pragma once

/* The finalization's first step frees a list, and `at_finalization` is then called, once. */
void bypass_free_lists(void (*at_finalization)(void));
void restore_free_lists(void);
