/* What tenure's events and constants hold. The writer encodes these structs and the decoder fills
 * them, both by the table in schema.c. Whole numbers, flags and keys are all uint64_t; times are
 * nanoseconds since the recording started. */
#pragma once

#include <stdint.h>
#include <tenure_probes.h>

enum { FORMAT_VERSION = 1 };

/* The unit in which a mapping's size is written, whatever the machine's own pages are. */
enum { FORMAT_PAGE_SIZE = 4096 };

/* As JFR has it. */
#define UNKNOWN_NUMBER (UINT64_C(1) << 63)

typedef enum process_end { END_NONE, END_EXIT, END_EXEC, END_STOP, PROCESS_ENDS } process_end;

/* What a search for paths found out about a sample. */
typedef enum sample_reach {
    REACH_NOT_SEARCHED,
    REACH_HELD,
    REACH_LOST,
    REACH_UNSURE,
    REACH_GARBAGE, /* the next collection will free it */
    SAMPLE_REACHES
} sample_reach;

typedef enum root_kind {
    ROOT_GLOBAL,
    ROOT_THREAD_LOCAL,
    ROOT_STACK,
    ROOT_MAPPING,
    ROOT_RUNTIME,
    ROOT_KINDS
} root_kind;

/* Constants */

typedef struct text_record { /* a Symbol, a FrameType, a field, or a root's system or type */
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
    uint64_t referrer;
} object_record;

typedef struct reference_record {
    uint64_t field, holder, skipped;
} reference_record;

typedef struct root_record {
    const char *name;
    uint64_t system, kind;
} root_record;

/* Events */

typedef struct process_record {
    uint64_t time, format_version, pid, start_ticks;
    const char *boot_id, *command;
    uint64_t program, can_unwind, run_id;
} process_record;

typedef struct snapshot_record {
    uint64_t time;
    const char *end;                   /* one of process_end_names */
    uint64_t live_bytes, mapped_bytes; /* of the heaps of objects, and of the others */
    uint64_t live_samples, resident_bytes;
    uint64_t untested_bytes, tested_until; /* of the heap that has the most */
    double interval, interval_integral;    /* the second over time, since the start */
    uint64_t dropped_samples, cut_stacks, lost_stacks, failed_chunks, dropped_snapshots;
    uint64_t has_search, is_in_exit, earlier_chunks;
    double abridged_interval; /* as if at which this chunk was sampled, if it left samples out */
    double focus_integral;    /* by which the finest interval's integral is less */
    const char *perf_map_problem; /* why the perf map was refused */
} snapshot_record;

typedef struct sample_record {
    uint64_t time, thread, stack, born, size, age, heap_bytes_at_birth, object, array_elements;
    uint64_t root, weight, collections;
    double probability, ticket;
    const char *reach; /* one of sample_reach_names */
} sample_record;

typedef struct thinning_record {
    uint64_t time;
    double interval;
} thinning_record;

typedef struct module_record {
    uint64_t time, module;
    const char *path, *build_id;
    uint64_t unloaded, is_source;
    uint64_t load_bias; /* an address in memory, minus that in the file */
} module_record;

typedef struct exited_thread_record {
    uint64_t time, thread;
} exited_thread_record;

typedef struct stack_total_record {
    uint64_t time, stack, heap, type, allocated_bytes, allocated_objects;
    double focus_share; /* the part of focus_integral, from 0 to 1, that applies to this stack */
} stack_total_record;

typedef struct heap_total_record {
    uint64_t time, heap, parent, allocated_bytes, live_bytes; /* shed stacks included */
    uint64_t untested_bytes, tested_until; /* the birth of the oldest of those, or the time */
    uint64_t used_bytes, committed_bytes, is_collected, collections, has_own_policy;
    uint64_t is_mapped, reserved_bytes;
    const char *search_obstacle;
} heap_total_record;

typedef struct search_record {
    uint64_t time, heap;
    const char *problem; /* NULL if it succeeded */
    uint64_t objects, pause, duration, misses_memory, is_unasked, is_at_end;
} search_record;

/* An object on a chain. A chain keeps its first 16 and its last 4. */
typedef struct holder_record {
    uint64_t time, object, size, stack, is_typed, is_cut;
} holder_record;

/* For a held object that is one of many, has two roots, or has a type from its tracer. Its family
 * is the like objects in like places. */
typedef struct holding_record {
    uint64_t time, object, family, family_size, other_root;
    const char *type;
} holding_record;

/* Where a global root lies, so that debug files can name it later. */
typedef struct global_record {
    uint64_t time, root;
    const char *path, *build_id;
    uint64_t address, has_symbol;
} global_record;

/* The parts of the resident memory, and the cgroup's. Any may be UNKNOWN_NUMBER. */
typedef struct residence_record {
    uint64_t time, live_bytes, allocator_bytes, inherited_bytes, mapping_bytes, stack_bytes;
    uint64_t file_bytes, threads, group_limit, group_used;
    uint64_t older_bytes;  /* anonymous and resident when tenure attached; 0 if it did not */
    uint64_t malloc_bytes; /* in use in malloc's whole heap, after an attach; 0 if not known */
} residence_record;

typedef struct usage_record {
    uint64_t time;
    const char *profiler, *title, *file; /* a checkpoint's own has no profiler */
    uint64_t line, thread_id;
    double values[TENURE_METRIC_ROOM];
} usage_record;

typedef struct locks_record {
    uint64_t time, dropped_waits, dropped_wait, long_waits, dropped_long_waits;
} locks_record;

typedef struct wait_total_record {
    uint64_t time, stack, kind, waits, wait, longest;
    uint64_t lock; /* its address, or 0 for all of the stack's further locks */
} wait_total_record;

/* One thread's part of a stack's bytes or nanoseconds. Exited threads may be merged by name, with
 * the id 0. */
typedef struct thread_total_record {
    uint64_t time, stack;
    const char *name;
    uint64_t os_id, amount, count;
} thread_total_record;

typedef struct long_wait_record {
    uint64_t time, wait, thread, stack, kind, address;
} long_wait_record;

extern const char *const process_end_names[PROCESS_ENDS];
extern const char *const sample_reach_names[SAMPLE_REACHES];
extern const char *const root_kind_names[ROOT_KINDS];
