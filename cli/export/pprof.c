/* A pprof profile, in gzip. Its values are estimates already, which no viewer must scale. */
#include <math.h>
#include <zlib.h>

#include "cli/export/pprof_tables.h"

/* Each measure has two sample types: a count, and then an amount. */
static const struct {
    const char *count, *amount, *unit;
} type_names[MEASURES] = {[BY_LIVE] = {"inuse_objects", "inuse_space", "bytes"},
                          [BY_ALLOCATED] = {"alloc_objects", "alloc_space", "bytes"},
                          [BY_WAIT] = {"contentions", "delay", "nanoseconds"}};

enum { MAX_LABELS = 5, GZIP_WINDOW = 16 + MAX_WBITS, GZIP_MEMORY_LEVEL = 8 };

typedef struct pprof_draft {
    const export_job *job;
    size_t type_count;
    pprof_tables tables;
    LIST(Pprof__ValueType *) types;
    LIST(Pprof__Sample *) samples;
} pprof_draft;

static void add_type(pprof_draft *draft, const char *name, const char *unit) {
    Pprof__ValueType *type = APPEND(draft->types) = NEW_MESSAGE(&draft->tables, value_type);
    type->type = pprof_string(&draft->tables, name);
    type->unit = pprof_string(&draft->tables, unit);
}

static void add_label(pprof_tables *tables, Pprof__Sample *sample, const char *key,
                      const char *value) {
    if (value && *value) {
        Pprof__Label *label = sample->label[sample->n_label++] = NEW_MESSAGE(tables, label);
        label->key = pprof_string(tables, key);
        label->str = pprof_string(tables, value);
    }
}

/* Returns its values, which are all 0. */
static int64_t *add_sample(pprof_draft *draft, const tenure_process *process,
                           const weighted_trace *entry) {
    pprof_tables *tables = &draft->tables;
    Pprof__Sample *sample = APPEND(draft->samples) = NEW_MESSAGE(tables, sample);
    exported_stack stack = stack_to_export(draft->job, entry->trace);
    set_pprof_stack(tables, sample, &stack);
    free(stack.items);
    sample->label = own(&tables->owned, allocate(MAX_LABELS, sizeof *sample->label));
    add_label(tables, sample, "command", process->command);
    add_label(tables, sample, "pid", make_phrase("%d", process->pid).text);
    add_label(tables, sample, "thread", entry->thread);
    add_label(tables, sample, "heap", entry->trace->heap);
    add_label(tables, sample, "type", entry->trace->type);
    sample->n_value = draft->type_count;
    return sample->value = own(&tables->owned, allocate(sample->n_value, sizeof(int64_t)));
}

static void add_measure(pprof_draft *draft, const weighed_processes *processes, measure by) {
    size_t column = draft->types.count;
    add_type(draft, type_names[by].count, "count");
    add_type(draft, type_names[by].amount, type_names[by].unit);
    double carries[2] = {0};
    for (size_t i = 0; i < processes->count; i++) {
        const process_weights *weights = &processes->items[i];
        for (size_t j = 0; j < weights->traces.count; j++) {
            const weighted_trace *entry = &weights->traces.items[j];
            int64_t *values = add_sample(draft, weights->chunk->process, entry) + column;
            values[0] = round_with_carry(entry->weight.objects, &carries[0]);
            values[1] = round_with_carry(exported_amount(entry, by), &carries[1]);
        }
    }
}

static int64_t unix_ns_of(const tenure_process *process, const tenure_chunk_info *info) {
    return process->start_unix_ns + (info ? llround(info->time_s * 1e9) : 0);
}

static void set_times(Pprof__Profile *profile, const weighed_processes *processes) {
    int64_t start = INT64_MAX;
    int64_t end = INT64_MIN;
    for (size_t i = 0; i < processes->count; i++) {
        const process_weights *weights = &processes->items[i];
        int64_t from = unix_ns_of(weights->chunk->process, weights->base);
        int64_t to = unix_ns_of(weights->chunk->process, weights->chunk);
        start = from < start ? from : start;
        end = to > end ? to : end;
    }
    profile->time_nanos = start;
    profile->duration_nanos = end - start;
}

/* So that whoever is sent the file learns what it lacks. */
static void set_comments(pprof_draft *draft, Pprof__Profile *profile) {
    pprof_tables *tables = &draft->tables;
    const warning_list *warnings = &draft->job->warnings;
    const char *filters = draft->job->source->options->filters;
    profile->comment = own(&tables->owned, allocate(warnings->count + 1, sizeof(int64_t)));
    for (size_t i = 0; i < warnings->count; i++) {
        profile->comment[profile->n_comment++] = pprof_string(tables, warnings->items[i]);
    }
    if (filters) {
        profile->comment[profile->n_comment++] =
            pprof_string(tables, own(&tables->owned, format_string("Only %s", filters)));
    }
}

static void put_gzipped(const Pprof__Profile *profile, FILE *out) {
    size_t size = pprof__profile__get_packed_size(profile);
    uint8_t *packed = allocate(size, 1);
    pprof__profile__pack(profile, packed);
    z_stream stream = {.next_in = packed, .avail_in = (uInt)size};
    if (size > UINT_MAX || deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                        GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        out_of_memory();
    }
    for (int result = Z_OK; result == Z_OK;) {
        uint8_t piece[BUFSIZ];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        result = deflate(&stream, Z_FINISH);
        fwrite(piece, 1, sizeof piece - stream.avail_out, out);
    }
    deflateEnd(&stream);
    free(packed);
}

/* `asked` has the weights of --by. */
static void write_profile(const export_job *job, const weighed_processes *asked) {
    const view_options *options = job->source->options;
    /* Allocations have no age, so with --min-age the profile is of the live objects alone. */
    bool has_both = options->by != BY_WAIT && options->chosen.least_age_s == 0;
    pprof_draft draft = {.job = job, .type_count = has_both ? 4 : 2};
    pprof_mapping(&draft.tables, heaviest_process(asked)->program);
    if (has_both) {
        bool is_by_live = options->by == BY_LIVE;
        weighed_processes other =
            weigh_view(job->source, &options->chosen, is_by_live ? BY_ALLOCATED : BY_LIVE);
        add_measure(&draft, is_by_live ? &other : asked, BY_ALLOCATED);
        add_measure(&draft, is_by_live ? asked : &other, BY_LIVE);
        weighed_processes_free(&other);
    } else {
        add_measure(&draft, asked, options->by);
    }

    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.sample_type = draft.types.items;
    profile.n_sample_type = draft.types.count;
    profile.sample = draft.samples.items;
    profile.n_sample = draft.samples.count;
    profile.default_sample_type = pprof_string(&draft.tables, type_names[options->by].amount);
    Pprof__ValueType period = PPROF__VALUE_TYPE__INIT;
    period.type = pprof_string(&draft.tables, options->by == BY_WAIT ? "contentions" : "space");
    period.unit = pprof_string(&draft.tables, options->by == BY_WAIT ? "count" : "bytes");
    profile.period_type = &period;
    profile.period =
        options->by == BY_WAIT ? 1 : llround(fmax(1, heaviest_process(asked)->interval));
    set_times(&profile, asked);
    set_comments(&draft, &profile);
    set_pprof_tables(&draft.tables, &profile);
    put_gzipped(&profile, job->out);

    free(draft.types.items);
    free(draft.samples.items);
    pprof_tables_free(&draft.tables);
}

int export_pprof(export_job *job) {
    return export_weights(job, write_profile);
}
