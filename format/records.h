/* What tenure's events and constants hold. The writer encodes these structs and the decoder fills
 * them, both by the table in schema.c. Whole numbers, flags and keys are all uint64_t; times are
 * nanoseconds since the recording started. */
#pragma once

#include <stdint.h>

enum { FORMAT_VERSION = 1 };

typedef enum process_end { END_NONE, END_EXIT, END_EXEC, END_STOP, PROCESS_ENDS } process_end;

/* Constants */

typedef struct text_record { /* a Symbol or a FrameType */
    const char *text;
} text_record;

typedef struct loader_record {
    uint64_t name;
} loader_record;

typedef struct class_record { /* a module, a heap or a type */
    uint64_t loader, name;
} class_record;

typedef struct method_record { /* a function; one with no symbol is named 0x and its address */
    uint64_t module, name, descriptor;
} method_record;

typedef struct frame_record {
    uint64_t method, line, address, frame_type;
} frame_record;

typedef struct thread_record {
    const char *name;
    uint64_t os_id;
} thread_record;

typedef struct object_record {
    uint64_t address, type; /* its heap, if it has no type */
} object_record;

/* Events */

typedef struct process_record {
    uint64_t time, format_version, pid, start_ticks;
    const char *boot_id, *command;
    uint64_t program, can_unwind;
} process_record;

typedef struct snapshot_record {
    uint64_t time;
    const char *end; /* one of process_end_names */
    uint64_t live_bytes, live_samples, resident_bytes, anonymous_bytes;
    uint64_t untested_bytes, tested_until; /* of the heap that has the most */
    double interval, interval_integral;
    uint64_t dropped_samples, cut_stacks, lost_stacks, failed_chunks;
} snapshot_record;

typedef struct sample_record {
    uint64_t time, thread, stack, born, size, age, heap_bytes_at_birth, object, array_elements;
    uint64_t weight, collections;
    double probability, ticket;
} sample_record;

typedef struct thinning_record {
    uint64_t time;
    double interval;
} thinning_record;

typedef struct module_record {
    uint64_t time, module;
    const char *path, *build_id;
    uint64_t unloaded, is_source;
} module_record;

typedef struct exited_thread_record {
    uint64_t time, thread;
} exited_thread_record;

typedef struct stack_total_record {
    uint64_t time, stack, heap, type, allocated_bytes, allocated_objects;
} stack_total_record;

typedef struct heap_total_record {
    uint64_t time, heap, parent, allocated_bytes, live_bytes;
    uint64_t untested_bytes, tested_until; /* the birth of the oldest of those, or the time */
    uint64_t used_bytes, committed_bytes, is_collected, collections, has_own_policy;
} heap_total_record;

extern const char *const process_end_names[PROCESS_ENDS];
