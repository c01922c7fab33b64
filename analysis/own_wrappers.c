#include "analysis/own_wrappers.h"

#include <math.h>

#include "analysis/standard_library.h"
#include "analysis/tally.h"

enum {
    MAX_PROGRAMS = 16, /* each costs a chunk's reading */
    MAX_LAYERS = 3,    /* of wrappers around wrappers */
    MAX_CALLS = 3,     /* of the allocator in one wrapper, such as malloc, calloc and realloc */
    MANY_CALLERS = 3,
    MIN_SAMPLES = 8, /* of a caller whose behaviour counts */
};

/* By so much callers must differ: two ratios, and a difference of shares. */
#define UNLIKE_SIZES 1.9
#define UNLIKE_KEPT_SHARES 3.0
#define UNLIKE_RECENT_SHARES 0.4

/* Objects born after this share of the run are recent. */
#define RECENT 0.4

typedef struct stack_use {
    const tenure_trace *trace;
    double allocated_bytes, allocated_objects, live_bytes, recent_bytes;
    trace_position site, caller;
} stack_use;

typedef LIST(stack_use) use_list;

static stack_use *use_of(use_list *uses, const tenure_trace *trace) {
    stack_use *use = &GROWN_TO(*uses, trace->index);
    use->trace = trace;
    return use;
}

static use_list read_uses(const tenure_chunk *chunk, double time_s) {
    use_list uses = {0};
    const tenure_trace_total *total = NULL;
    for (size_t i = 0; (total = tenure_chunk_trace_total(chunk, i)); i++) {
        stack_use *use = use_of(&uses, total->trace);
        use->allocated_bytes = (double)total->allocated_bytes;
        use->allocated_objects = (double)total->allocated_objects;
    }
    const tenure_sample *sample = NULL;
    for (size_t i = 0; (sample = tenure_chunk_sample(chunk, i)); i++) {
        stack_use *use = use_of(&uses, sample->trace);
        use->live_bytes += weight_of(sample);
        use->recent_bytes += sample->born_s > RECENT * time_s ? weight_of(sample) : 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < uses.count; i++) {
        if (uses.items[i].allocated_objects > 0) {
            uses.items[kept++] = uses.items[i];
        }
    }
    uses.count = kept;
    return uses;
}

static int compare_uses(const void *first, const void *second) {
    const stack_use *a = first;
    const stack_use *b = second;
    int order = compare_site_functions(a->site, b->site);
    return order ? order : compare_site_functions(a->caller, b->caller);
}

/* One function's stacks */

/* What fills a container, or calls the library for more than memory, has a job of its own. */
static bool only_calls_allocator(wrapper_filter *filter, trace_position own) {
    FOR_EACH_CALLEE (at, filter->symbolizer, own) {
        if (!is_wrapper(filter, at)) {
            return false;
        }
    }
    return true;
}

static bool is_thin(wrapper_filter *filter, const stack_use *uses, size_t count) {
    uint64_t calls[MAX_CALLS];
    size_t call_count = 0;
    for (const stack_use *each = uses; each < uses + count; each++) {
        trace_position own = each->site;
        if (!own.location || own.location->is_language || !only_calls_allocator(filter, own)) {
            return false;
        }
        /* An inlined function has an address for each copy, but one line. */
        uint64_t call = own.location->line ? own.location->line : position_address(own);
        size_t place = 0;
        while (place < call_count && calls[place] != call) {
            place++;
        }
        if (place == MAX_CALLS) {
            return false;
        }
        calls[place] = call;
        call_count += place == call_count;
    }
    return true;
}

typedef struct extent {
    double low, high;
} extent;

static void widen(extent *range, double value) {
    *range = (extent){fmin(range->low, value), fmax(range->high, value)};
}

typedef struct caller_spread {
    size_t callers;
    extent size, kept_share, recent_share;
} caller_spread;

static caller_spread spread_of(const stack_use *uses, size_t count, double interval) {
    caller_spread spread = {0, {NAN, NAN}, {NAN, NAN}, {NAN, NAN}};
    for (size_t first = 0, end = 0; first < count; first = end) {
        stack_use sum = {0};
        for (; end < count && compare_uses(&uses[first], &uses[end]) == 0; end++) {
            sum.allocated_bytes += uses[end].allocated_bytes;
            sum.allocated_objects += uses[end].allocated_objects;
            sum.live_bytes += uses[end].live_bytes;
            sum.recent_bytes += uses[end].recent_bytes;
        }
        double size = sum.allocated_bytes / sum.allocated_objects;
        double least_bytes = MIN_SAMPLES * fmax(interval, size);
        if (uses[first].caller.location && sum.allocated_bytes >= least_bytes) {
            spread.callers++;
            widen(&spread.size, size);
            widen(&spread.kept_share, sum.live_bytes / sum.allocated_bytes);
            widen(&spread.recent_share,
                  sum.live_bytes >= least_bytes ? sum.recent_bytes / sum.live_bytes : NAN);
        }
    }
    return spread;
}

static bool is_named_like_allocator(trace_position position) {
    const char *name = position_function(position);
    return strcasestr(name, "alloc") && !strcasestr(name, "allocation");
}

/* Some callers free the memory and others keep it, and they choose its size. Either could be true
 * of a constructor that is rightly the site, so it takes two signs. A function whose callers all
 * keep the memory may well be the one that stores it, so there only its name can tell. */
static bool looks_like_wrapper(caller_spread spread, bool has_name) {
    bool sizes_differ = spread.size.high > UNLIKE_SIZES * spread.size.low;
    bool some_free = spread.kept_share.high > UNLIKE_KEPT_SHARES * spread.kept_share.low;
    bool times_differ = spread.recent_share.high - spread.recent_share.low >= UNLIKE_RECENT_SHARES;
    return has_name ? sizes_differ || some_free || times_differ
                    : some_free && (sizes_differ || spread.callers >= MANY_CALLERS);
}

static bool has_one_caller(const stack_use *uses, size_t count) {
    return uses->caller.location && compare_uses(uses, &uses[count - 1]) == 0;
}

/* A wrapper may have a helper, whose one caller it is. */
static bool serves_wrapper(wrapper_filter *filter, const stack_use *uses, size_t count,
                           double interval) {
    if (!has_one_caller(uses, count)) {
        return false;
    }
    use_list outer = {memcpy(allocate(count, sizeof *uses), uses, count * sizeof *uses), count};
    for (stack_use *each = outer.items; each < outer.items + count; each++) {
        each->site = each->caller;
        each->caller = trace_caller(filter->symbolizer, each->site);
    }
    SORT(outer, compare_uses);
    caller_spread spread = spread_of(outer.items, count, interval);
    spread.callers = 0; /* any function with one caller has many further out */
    free(outer.items);
    return looks_like_wrapper(spread, is_named_like_allocator(uses->caller));
}

/* Returns whether it found any. */
static bool learn_layer(wrapper_filter *filter, use_list uses, double interval) {
    for (stack_use *each = uses.items; each < uses.items + uses.count; each++) {
        each->site = each->caller = find_site(filter, each->trace);
        each->caller =
            each->site.location ? trace_caller(filter->symbolizer, each->site) : each->site;
        if (is_only_start_up(filter->symbolizer, each->caller)) {
            each->caller.location = NULL;
        }
    }
    SORT(uses, compare_uses);
    LIST(const char *) found = {0};
    for (size_t first = 0, end = 0; first < uses.count; first = end) {
        const stack_use *own = &uses.items[first];
        while (end < uses.count && compare_site_functions(own->site, uses.items[end].site) == 0) {
            end++;
        }
        if (is_thin(filter, own, end - first) &&
            (looks_like_wrapper(spread_of(own, end - first, interval),
                                is_named_like_allocator(own->site)) ||
             serves_wrapper(filter, own, end - first, interval))) {
            APPEND(found) = position_function(own->site);
        }
    }
    for (size_t i = 0; i < found.count; i++) {
        add_wrapper(filter, found.items[i]);
    }
    free(found.items);
    return found.count > 0;
}

/* The whole */

static int compare_sizes(const void *first, const void *second) {
    const tenure_chunk_info *a = *(const tenure_chunk_info *const *)first;
    const tenure_chunk_info *b = *(const tenure_chunk_info *const *)second;
    int order = ORDER(recorded_bytes(b), recorded_bytes(a));
    return order ? order : ORDER(a->process->start_unix_ns, b->process->start_unix_ns);
}

static void learn_from(wrapper_filter *filter, tenure_reader *reader,
                       const tenure_chunk_info *info) {
    tenure_chunk *chunk = tenure_chunk_open(reader, info);
    use_list uses = chunk ? read_uses(chunk, info->time_s) : (use_list){0};
    double interval = fmax(info->abridged_interval,
                           info->time_s > 0 ? info->interval_integral / info->time_s : 0);
    for (int layer = 0; layer < MAX_LAYERS && uses.count > 0; layer++) {
        if (!learn_layer(filter, uses, interval)) {
            break;
        }
    }
    free(uses.items);
    tenure_chunk_close(chunk);
}

void learn_wrappers(wrapper_filter *filter, tenure_reader *reader) {
    LIST(const tenure_chunk_info *) chunks = {0};
    const tenure_process *process = NULL;
    for (size_t i = 0; (process = tenure_reader_process(reader, i)); i++) {
        if (process->is_tenure) {
            APPEND(chunks) = last_chunk_before_shutdown(process);
        }
    }
    SORT(chunks, compare_sizes);
    dictionary commands = {0};
    for (size_t i = 0, read = 0; i < chunks.count && read < MAX_PROGRAMS; i++) {
        const char *command = chunks.items[i]->process->command;
        if (!dictionary_find(&commands, command, strlen(command))) {
            intern(&commands, command, strlen(command));
            learn_from(filter, reader, chunks.items[i]);
            read++;
        }
    }
    dictionary_free(&commands);
    free(chunks.items);
}
