/* Reads tenure's recordings, and the events of any JFR file.
 *
 *     tenure_reader *reader = tenure_reader_open("recording");
 *     const tenure_process *process = tenure_reader_process(reader, 0);
 *     const tenure_chunk_info *last = tenure_process_chunk(process, process->chunk_count - 1);
 *     tenure_chunk *chunk = tenure_chunk_open(reader, last);
 *     for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) ...
 *
 * Lists:   a function that takes an index returns NULL past the end.
 * Structs: the library owns every struct that it returns a pointer to, and later releases may
 *          append fields. So pass it only its own pointers, never copies, and do not step from one
 *          struct to the next. Only tenure_value is the caller's, and its size is fixed.
 * Enums:   later releases may append values.
 * Units:   a name that ends in _s is in seconds. Points in time count from the process's
 *          start_unix_ns.
 * Strings: are valid UTF-8, but come from the file: escape them.
 * Threads: one at a time may use a reader with its chunks, or a symbolizer.
 * Failure: a damaged file is a problem that the reader lists. Like most tools, the library ends the
 *          program when malloc fails. Closing NULL does nothing. */
#ifndef TENURE_READER_H
#define TENURE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENURE_READER_API __attribute__((visibility("default")))

/* ---- Recordings. All that is returned here lasts until the reader is closed. ---- */

typedef struct tenure_reader tenure_reader;

typedef enum tenure_end {
    TENURE_END_NONE = 0, /* of a chunk: more were meant to follow */
    TENURE_END_EXITED = 1,
    TENURE_END_EXEC = 2,
    TENURE_END_STOPPED = 3, /* by tenure_stop, or before a seccomp filter */
    TENURE_END_RUNNING = 4, /* of a process: it is alive on this machine */
    TENURE_END_CUT = 5      /* of a process: it is gone, or elsewhere, and left no last chunk */
} tenure_end;

typedef struct tenure_process {
    bool is_tenure; /* else a JVM wrote the chunks: see tenure_sample and tenure_thread_total */
    int pid;
    const char *command;
    int64_t start_unix_ns; /* of its recording */
    tenure_end end;
    bool can_unwind;         /* else libunwind was missing, and stacks have one frame */
    size_t chunk_count;      /* at least 1 */
    uint64_t deleted_chunks; /* written before the last of those, but not here */
} tenure_process;

/* The parts of the resident memory, in bytes, as they were measured and estimated: they need not
 * add up. What is not known is NaN. */
typedef struct tenure_residence {
    double live_bytes;      /* without the pages of large blocks that are not resident */
    double allocator_bytes; /* live and free */
    double inherited_bytes; /* that were live when the process was forked */
    double mapping_bytes, stack_bytes, file_bytes;
    double thread_count;

    /* Of the cgroup that has the least room; without its file cache. */
    double cgroup_limit_bytes, cgroup_used_bytes;

    /* Known only if tenure attached to the running process: its anonymous resident memory at that
     * moment, and what is in use in malloc's whole heap now, by the allocator's own count. */
    double older_bytes, malloc_bytes;
} tenure_residence;

typedef struct tenure_lock_counts {
    uint64_t dropped_waits;
    double dropped_wait_s;
    uint64_t long_waits, dropped_long_waits; /* with an event of their own, and without */
} tenure_lock_counts;

/* What is known of a chunk without opening it. */
typedef struct tenure_chunk_info {
    const tenure_process *process;
    const char *path;
    const char *system_path; /* the same for open(), so it need not be UTF-8 */
    uint64_t offset, size;   /* in that file, once it is unpacked if it is gzipped */
    double time_s;
    tenure_end end;
    bool has_search; /* for paths, which ended just before it */

    uint64_t live_bytes, live_samples;
    uint64_t mapped_bytes; /* of the heaps of mappings and stacks, which are not in `live_bytes` */
    uint64_t resident_bytes;           /* 0 if unknown */
    const tenure_residence *residence; /* NULL in a JVM's chunk */
    uint64_t untested_bytes; /* these two as in tenure_heap_total, for the heap that has the most */
    double tested_until_s;
    double interval; /* mean bytes between samples; 0: every allocation */

    /* Since the start of the recording. */
    double interval_integral; /* over time, in byte-seconds */
    uint64_t dropped_samples, dropped_snapshots;
    uint64_t dropped_stacks; /* times that there was no memory for a stack */
    uint64_t cut_stacks;     /* samples whose outermost frames are missing */
    uint64_t failed_chunks;
    const tenure_lock_counts *locks; /* NULL unless locks have been profiled */

    /* To fit the disk cap, this chunk alone was thinned to that interval, but for some lost
     * samples; else 0. Before comparing chunks, thin all to the largest: see tenure_thinning. */
    double abridged_interval;

    bool is_in_exit; /* the exit had begun, and waited for it and its search */

    /* Quiet sites are sampled more finely than `interval`. The integral of the finest interval is
     * less than `interval_integral` by this much. */
    double focus_integral;

    /* Why the process's perf map was not read, as in "belongs to another user"; else NULL. */
    const char *perf_map_problem;
} tenure_chunk_info;

typedef struct tenure_usage_snapshot {
    const char *profiler; /* NULL for a checkpoint's own */
    const char *title;
    const char *file; /* NULL if unknown */
    int line;
    int thread_id; /* whose times it has; 0 for the whole process */
    double time_s;
    double values[16]; /* by the tenure_metric of tenure.h; NaN if not chosen or not known */
} tenure_usage_snapshot;

/* `path` is a recording's folder, a process's folder, or a file of one or more chunks, which may be
 * gzipped. Checks every chunk, and leaves out the damaged ones. Never NULL: if nothing can be read,
 * there is no process, and a problem says why. */
TENURE_READER_API tenure_reader *tenure_reader_open(const char *path);
TENURE_READER_API void tenure_reader_close(tenure_reader *reader);

/* One line for each file or chunk that could not be read so far. */
TENURE_READER_API const char *tenure_reader_problem(const tenure_reader *reader, size_t index);

/* A program that a recorded process started, and that could not be recorded. It is listed once,
 * however often it ran, and only by a reader of the recording's whole folder. */
typedef struct tenure_escape {
    const char *program;
    const char *cause; /* a word, such as "static" */
    int pid;           /* of the process that last started it, or became it */
    int64_t unix_ns;
} tenure_escape;

TENURE_READER_API const tenure_escape *tenure_reader_escape(const tenure_reader *reader,
                                                            size_t index);

/* Processes are in order of start, and chunks in order of time. */
TENURE_READER_API const tenure_process *tenure_reader_process(const tenure_reader *reader,
                                                              size_t index);
TENURE_READER_API const tenure_chunk_info *tenure_process_chunk(const tenure_process *process,
                                                                size_t index);

/* The snapshots since the chunk before, and the chunk's own. */
TENURE_READER_API const tenure_usage_snapshot *
tenure_chunk_info_usage(const tenure_chunk_info *info, size_t index);

/* What the chunks of one process share: in them, one thing has one address. Opening a chunk can set
 * a flag here, give its frames to a trace that had none, or name a frame of generated code. */

typedef struct tenure_module {
    const char *name, *path;
    const char *build_id; /* in hexadecimal; empty if it has none */
    bool is_unloaded;
    bool is_source;     /* a file of the runtime's language */
    bool is_generated;  /* that too, but known from a perf map; it may have no path */
    uint64_t load_bias; /* an address in memory minus that in its file; 0 if it is not known */
} tenure_module;

typedef struct tenure_thread {
    const char *name;
    int os_id;
    bool has_exited;
} tenure_thread;

typedef struct tenure_function {
    const tenure_module *module; /* NULL for generated code that has no name */
    const char *symbol;          /* as in the module, so mangled; NULL if it has none */
    uint64_t start;              /* if it has no symbol: its address in the module's file */
} tenure_function;

typedef struct tenure_frame {
    const tenure_function *function;
    uint64_t address; /* in the module's file, inside the call; in a source file, the line */
} tenure_frame;

#define TENURE_NO_HEAP SIZE_MAX

/* A stack, with what it allocates or waits for. */
typedef struct tenure_trace {
    size_t index; /* counts the process's traces from 0, in the order in which they were read */
    size_t heap_index; /* for tenure_chunk_heap_total; TENURE_NO_HEAP if it waits for locks */
    const char *heap;  /* that heap's name, or empty */
    const char *type;  /* of the objects or the locks; NULL if the runtime named none */
    size_t depth;
    bool is_cut; /* its outermost frames are missing */
} tenure_trace;

/* Innermost first. */
TENURE_READER_API const tenure_frame *tenure_trace_frame(const tenure_trace *trace, size_t index);

typedef struct tenure_root {
    const char *kind;            /* global, thread-local, stack, mapping or runtime */
    const char *name;            /* a symbol, a thread's name or the runtime's own; may be empty */
    const tenure_module *module; /* of a global, like the next two; else NULL */
    uint64_t address;            /* in the module's file */
    bool has_symbol;             /* else the name is the module's and that address */
    const char *description;     /* in a JVM's own words; else NULL */
} tenure_root;

/* How a search for paths went for one heap. */
typedef struct tenure_heap_search {
    const char *problem; /* NULL if it succeeded */
    double time_s, pause_s, duration_s;
    uint64_t held_objects;
    bool misses_memory; /* the host keeps some from its children, so nothing is called lost */
    bool is_unasked;    /* the recorder made it during the run, by itself */
    bool is_at_end;     /* at the exit, or when the recording was stopped */
} tenure_heap_search;

/* ---- Chunks. All that is returned here lasts until the chunk is closed. ---- */

typedef struct tenure_chunk tenure_chunk;

/* NULL, with a new problem, if the chunk has been deleted meanwhile or makes no sense. */
TENURE_READER_API tenure_chunk *tenure_chunk_open(tenure_reader *reader,
                                                  const tenure_chunk_info *info);
TENURE_READER_API void tenure_chunk_close(tenure_chunk *chunk);

typedef enum tenure_reach {
    TENURE_REACH_NOT_SEARCHED = 0,
    TENURE_REACH_HELD = 1,
    TENURE_REACH_LOST = 2,
    TENURE_REACH_UNSURE = 3,
    TENURE_REACH_GARBAGE = 4 /* the next collection will free it */
} tenure_reach;

/* One step towards a root. */
typedef struct tenure_link {
    const struct tenure_holder *holder;
    const char *field; /* a name, or an offset such as "+0x18"; NULL if unknown */
    uint64_t skipped;  /* objects between the two; the field is then the last one's */
} tenure_link;

/* Like objects that are held alike, such as the nodes of one tree or the values of one table. */
typedef struct tenure_family {
    uint32_t id;   /* within one search of a heap */
    uint64_t size; /* in objects, sampled or not; 0 or 1 for one that is alone, or if unknown */
} tenure_family;

typedef struct tenure_holder {
    const char *type;          /* NULL if the runtime named none */
    uint64_t size;             /* 0 if unknown */
    const tenure_trace *trace; /* if it was sampled, or a like object that is skipped after it */
    bool is_cut;               /* what is skipped after it is not like it */
    const tenure_link *link;   /* NULL if the root holds it */
    tenure_family family;
} tenure_holder;

/* A live object, which stands for size / probability bytes. A JVM's samples have no weights: their
 * size and probability are 1, so that the same sum counts them. They are those of the chunk's
 * latest dump. */
typedef struct tenure_sample {
    const tenure_trace *trace;
    const tenure_thread *thread; /* NULL if unknown */
    uint64_t size;               /* of a mapping or a stack: its resident bytes */
    uint64_t mapped_size;        /* of those two, and by which they were sampled; else 0 */
    uint64_t object_size;        /* as `size`, but in bytes for a JVM too; 0 if that does not say */
    double probability;
    double ticket; /* see tenure_thinning */
    double born_s;
    uint32_t collections; /* that it has survived */
    tenure_reach reach;
    const tenure_root *root; /* NULL unless it is held */
    const tenure_link *link; /* NULL unless an object holds it */
    uint64_t address;        /* or the key that an embedder gave; 0 for a JVM */
    tenure_family family;
    const tenure_root *other_root; /* NULL, or one that holds it too */
    const char *measured_type;     /* NULL, or the tracer's name for it or for its owner */
} tenure_sample;

/* Since the recorder last took the trace in. It lets go of light traces with nothing live. */
typedef struct tenure_trace_total {
    const tenure_trace *trace;
    uint64_t allocated_bytes, allocated_objects;
    double focus_share; /* its part of the chunk's focus_integral, from 0 to 1 */
} tenure_trace_total;

typedef struct tenure_heap_total {
    const char *name;
    const char *parent;    /* NULL, or the name of the heap that it is carved from */
    bool counts_in_parent; /* that heap is recorded and has these bytes: leave them out of sums */
    bool is_collected;
    bool is_mapped; /* only resident bytes are live, and the allocated ones are address space */
    bool has_own_policy;      /* its probabilities are the embedder's, not the interval's */
    uint64_t allocated_bytes; /* since the start, whether or not the traces are still there */
    uint64_t live_bytes;
    uint64_t reserved_bytes;              /* the address space that a mapped heap has now */
    uint64_t used_bytes, committed_bytes; /* the heap's own figures; 0 if it gave none */
    uint64_t collections;
    uint64_t untested_bytes; /* not reported, since they have not been through a collection yet */
    double tested_until_s;   /* samples that were born before this are reported */
    const tenure_heap_search *search; /* NULL unless this chunk has one */
    const char *search_obstacle;      /* NULL, or why no search of it can succeed */
} tenure_heap_total;

/* Since the start of the recording. */
typedef struct tenure_wait_total {
    const tenure_trace *trace;
    uint64_t waits;
    double wait_s, longest_s;
} tenure_wait_total;

/* One thread's part of a trace's total, or of its wait total. The parts may fall short of the
 * whole. A JVM has only these: one for each allocation sample or wait of this chunk alone. */
typedef struct tenure_thread_total {
    const tenure_trace *trace;
    const char *name;
    int os_id;            /* 0 for all the fibers, or exited threads, of that name */
    double amount, count; /* bytes and objects, or seconds and waits */
} tenure_thread_total;

/* One that ended since the chunk before. */
typedef struct tenure_long_wait {
    const tenure_trace *trace;
    const tenure_thread *thread;
    double time_s, wait_s;
    uint64_t address;
} tenure_long_wait;

/* To compare an earlier chunk with this one, lower each of its samples' probability to
 * 1 - exp(-size / interval) at most, and keep those whose ticket is still below that. */
typedef struct tenure_thinning {
    double time_s;
    double interval;
} tenure_thinning;

TENURE_READER_API const tenure_sample *tenure_chunk_sample(const tenure_chunk *chunk, size_t index);
TENURE_READER_API const tenure_trace_total *tenure_chunk_trace_total(const tenure_chunk *chunk,
                                                                     size_t index);
TENURE_READER_API const tenure_heap_total *tenure_chunk_heap_total(const tenure_chunk *chunk,
                                                                   size_t index);
TENURE_READER_API const tenure_thinning *tenure_chunk_thinning(const tenure_chunk *chunk,
                                                               size_t index);

TENURE_READER_API const tenure_wait_total *tenure_chunk_wait_total(const tenure_chunk *chunk,
                                                                   size_t index);
TENURE_READER_API const tenure_long_wait *tenure_chunk_long_wait(const tenure_chunk *chunk,
                                                                 size_t index);

TENURE_READER_API const tenure_thread_total *tenure_chunk_thread_total(const tenure_chunk *chunk,
                                                                       size_t index);

/* The process's executable; NULL if unknown. */
TENURE_READER_API const tenure_module *tenure_chunk_program(const tenure_chunk *chunk);

/* ---- Events as they are, by the chunk's own metadata. They last until it is closed. ---- */

typedef enum tenure_value_kind {
    TENURE_VALUE_NULL = 0,
    TENURE_VALUE_BOOLEAN = 1, /* in `integer` */
    TENURE_VALUE_INTEGER = 2,
    TENURE_VALUE_REAL = 3,
    TENURE_VALUE_STRING = 4,
    TENURE_VALUE_STRUCT = 5,
    TENURE_VALUE_ARRAY = 6
} tenure_value_kind;

typedef enum tenure_unit {
    TENURE_UNIT_NONE = 0,
    TENURE_UNIT_BYTES = 1,
    TENURE_UNIT_ADDRESS = 2,
    TENURE_UNIT_NANOSECONDS = 3,
    TENURE_UNIT_UNIX_NANOSECONDS = 4
} tenure_unit;

/* Holds nothing that must be freed, and can be copied: a copy goes on from the same place.
 * References to constants are followed, so values can form cycles: limit the depth. */
typedef struct tenure_value {
    tenure_value_kind kind;
    tenure_unit unit;
    const char *field; /* its name in its struct, or NULL */
    const char *type;
    int64_t integer;
    double real;
    const char *string;
    uintptr_t opaque[8];
} tenure_value;

/* The events, as an array. */
TENURE_READER_API tenure_value tenure_chunk_events(tenure_chunk *chunk);

/* Takes the next field of a struct, or the next element of an array. False at the end. */
TENURE_READER_API bool tenure_value_next(tenure_value *parent, tenure_value *child);

/* Of the fields that have not been taken yet. A null value if none has that name. */
TENURE_READER_API tenure_value tenure_value_field(const tenure_value *parent, const char *name);

/* Tells a constant that is a struct from the chunk's others, so that what is made of it can be
 * kept. NULL for any other value. */
TENURE_READER_API const void *tenure_value_constant(const tenure_value *value);

/* ---- Source positions. All that is returned here lasts until the symbolizer is closed. ----
 * It remembers what it was given, so do not use it after closing a reader that it has served. */

typedef struct tenure_symbolizer tenure_symbolizer;

typedef struct tenure_location {
    const char *function; /* demangled; with no symbol, such as "libz.so.1+0x3a10" */
    bool has_symbol;
    bool is_language;                           /* a runtime's frame, not a native one */
    const char *path;                           /* of the source file; NULL if unknown */
    unsigned line;                              /* 0 if unknown */
    const struct tenure_location *inlined_into; /* NULL for the frame's own function */
} tenure_location;

/* Reads only regular files whose build id matches: the module's own, and debug files beside it, in
 * /usr/lib/debug and anywhere under `debug_folders`, a list that ends in NULL, or NULL. If
 * $DEBUGINFOD_URLS is set, it asks those servers for what is not found there. */
TENURE_READER_API tenure_symbolizer *tenure_symbolizer_open(const char *const *debug_folders);
TENURE_READER_API void tenure_symbolizer_close(tenure_symbolizer *symbolizer);

/* The innermost function at the frame's address; never NULL. */
TENURE_READER_API const tenure_location *tenure_symbolize(tenure_symbolizer *symbolizer,
                                                          const tenure_frame *frame);

/* The root's name: demangled, or from a debug file. It is `root->name` itself if there is no
 * better. */
TENURE_READER_API const char *tenure_symbolize_root(tenure_symbolizer *symbolizer,
                                                    const tenure_root *root);

/* The module's variable that has this address in its file, as "table" or "table+0x28". NULL if
 * there is none, or no symbols are found. */
TENURE_READER_API const char *tenure_symbolize_variable(tenure_symbolizer *symbolizer,
                                                        const tenure_module *module,
                                                        uint64_t address);

/* Whether it finds a file with the module's build id. */
TENURE_READER_API bool tenure_symbolizer_has_file(tenure_symbolizer *symbolizer,
                                                  const tenure_module *module);

#ifdef __cplusplus
}
#endif

#endif
