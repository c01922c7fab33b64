/* The names by which an environment asks for a recording. */
#pragma once

#define PRELOAD_LIBRARY "libtenure_preload.so"
#define BOEHM_LIBRARY "libtenure_boehm.so.0"

#define SETTINGS_VARIABLE "TENURE_OPTIONS"

/* The number by which `tenure run` knows its own processes. It is no entry of the above, which an
 * older library in the program would refuse. */
#define RUN_VARIABLE "TENURE_RUN"

/* With the option no-children: the id of the one process that is recorded. */
#define ONLY_PROCESS_VARIABLE "TENURE_ONLY_PID"

/* Without this in ASAN_OPTIONS, a program built with AddressSanitizer would refuse to start. */
#define ASAN_ALLOWS_PRELOADING "verify_asan_link_order=0"
