#include "decoder/catalog.h"
#include "decoder/python_frames.h"

#include <string.h>

#include "decoder/limits.h"

typedef struct entry_key {
    uint64_t type, key;
} entry_key;

typedef union catalog_entry {
    tenure_module module;
    tenure_function function;
    tenure_thread thread;
    tenure_root root;
    stored_trace trace;
} catalog_entry;

static catalog_entry *find(const catalog *names, type_id type, uint64_t key) {
    entry_key id = {type, key};
    return DICTIONARY_FIND(&names->entries, id);
}

static catalog_entry *add(catalog *names, type_id type, uint64_t key) {
    entry_key id = {type, key};
    return DICTIONARY_ADD(&names->entries, id, catalog_entry);
}

static const char *keep(catalog *names, const char *text) {
    return text ? intern_text(names->shared, text) : "";
}

void catalog_free(catalog *names) {
    generated_frames_free(&names->generated);
    dictionary_free(&names->entries);
    free_owned(&names->owned);
}

const tenure_trace *catalog_intern_trace(catalog *names, const stored_trace *unnumbered) {
    uintptr_t key = (uintptr_t)intern(names->shared, unnumbered, sizeof *unnumbered);
    catalog_entry *entry = find(names, TYPE_STACK_TRACE, key);
    if (!entry) {
        entry = add(names, TYPE_STACK_TRACE, key);
        entry->trace = *unnumbered;
        entry->trace.public.index = names->trace_count++;
    }
    return &entry->trace.public;
}

static const char *symbol_text(catalog *names, raw_chunk *chunk, uint64_t key) {
    text_record symbol = {0};
    raw_chunk_read_constant(chunk, TYPE_SYMBOL, key, &symbol);
    return keep(names, symbol.text);
}

const char *catalog_class_name(catalog *names, raw_chunk *chunk, uint64_t key) {
    class_record class = {0};
    raw_chunk_read_constant(chunk, TYPE_CLASS, key, &class);
    return symbol_text(names, chunk, class.name);
}

void catalog_note_module(catalog *names, raw_chunk *chunk, const module_record *record) {
    catalog_entry *entry = find(names, TYPE_CLASS, record->module);
    if (!entry) {
        entry = add(names, TYPE_CLASS, record->module);
        entry->module = (tenure_module){.name = catalog_class_name(names, chunk, record->module),
                                        .path = keep(names, record->path),
                                        .build_id = keep(names, record->build_id),
                                        .is_source = record->is_source != 0,
                                        .load_bias = record->load_bias};
    }
    entry->module.is_unloaded |= record->unloaded != 0;
}

const tenure_module *catalog_module(const catalog *names, uint64_t key) {
    const catalog_entry *entry = find(names, TYPE_CLASS, key);
    return entry ? &entry->module : NULL;
}

tenure_thread *catalog_thread(catalog *names, raw_chunk *chunk, uint64_t key) {
    catalog_entry *entry = find(names, TYPE_THREAD, key);
    thread_record thread = {0};
    if (!entry && raw_chunk_read_constant(chunk, TYPE_THREAD, key, &thread)) {
        entry = add(names, TYPE_THREAD, key);
        entry->thread =
            (tenure_thread){.name = keep(names, thread.name), .os_id = (int)thread.os_id};
    }
    return entry ? &entry->thread : NULL;
}

tenure_root *catalog_root(catalog *names, raw_chunk *chunk, uint64_t key) {
    catalog_entry *entry = find(names, TYPE_ROOT, key);
    root_record root = {0};
    if (!entry && raw_chunk_read_constant(chunk, TYPE_ROOT, key, &root)) {
        text_record kind = {0};
        raw_chunk_read_constant(chunk, TYPE_ROOT_TYPE, root.kind, &kind);
        entry = add(names, TYPE_ROOT, key);
        entry->root = (tenure_root){.kind = keep(names, kind.text), .name = keep(names, root.name)};
    }
    return entry ? &entry->root : NULL;
}

void catalog_note_global(catalog *names, raw_chunk *chunk, const global_record *record) {
    tenure_root *root = catalog_root(names, chunk, record->root);
    if (root && !root->module) {
        tenure_module *module = own(&names->owned, NEW(tenure_module));
        module->path = keep(names, record->path);
        module->name = basename(module->path);
        module->build_id = keep(names, record->build_id);
        root->module = module;
        root->address = record->address;
        root->has_symbol = record->has_symbol != 0;
    }
}

const char *catalog_keep_text(catalog *names, const char *text) {
    return text ? keep(names, text) : NULL;
}

const tenure_heap_search *catalog_keep_search(catalog *names, const search_record *record) {
    tenure_heap_search *search = own(&names->owned, NEW(tenure_heap_search));
    *search = (tenure_heap_search){.problem = catalog_keep_text(names, record->problem),
                                   .time_s = (double)record->time / 1e9,
                                   .pause_s = (double)record->pause / 1e9,
                                   .duration_s = (double)record->duration / 1e9,
                                   .held_objects = record->objects,
                                   .misses_memory = record->misses_memory != 0,
                                   .is_unasked = record->is_unasked != 0,
                                   .is_at_end = record->is_at_end != 0};
    return search;
}

static const tenure_function *function_of(catalog *names, raw_chunk *chunk, uint64_t key) {
    catalog_entry *entry = find(names, TYPE_METHOD, key);
    if (!entry) {
        method_record method = {0};
        raw_chunk_read_constant(chunk, TYPE_METHOD, key, &method);
        const char *name = symbol_text(names, chunk, method.name);
        const tenure_module *module = catalog_module(names, method.module);
        bool is_address = !(module && module->is_source) && strncmp(name, "0x", 2) == 0;
        entry = add(names, TYPE_METHOD, key);
        entry->function = (tenure_function){
            .module = module,
            .symbol = module && name[0] && !is_address ? name : NULL,
            .start = is_address ? strtoull(name, NULL, 16) : 0,
        };
    }
    return &entry->function;
}

static void read_frames(catalog *names, raw_chunk *chunk, cursor *in, stored_trace *trace) {
    static const tenure_function generated; /* a mark, until the frames have their last places */
    trace->public.depth = cursor_count(in);
    if (trace->public.depth > MAX_DECODED_FRAMES) {
        trace->public.depth = MAX_DECODED_FRAMES;
        trace->public.is_cut = true;
    }
    tenure_frame *frames = own(&names->owned, allocate(trace->public.depth, sizeof *frames));
    trace->frames = frames;
    for (size_t i = 0; i < trace->public.depth; i++) {
        frame_record frame = {0};
        raw_chunk_read_record(chunk, in, chunk->types.known[TYPE_STACK_FRAME], &frame);
        frames[i] = (tenure_frame){function_of(names, chunk, frame.method),
                                   (uint32_t)(frame.line ? frame.line : frame.address)};
        if (!frames[i].function->module && !frames[i].address) {
            frames[i] = (tenure_frame){&generated, frame.method};
        }
    }
    if (names->hides_interpreter) {
        trace->is_by_hidden_interpreter = hide_python_interpreter(frames, &trace->public.depth);
    }
    for (size_t i = 0; i < trace->public.depth; i++) {
        if (frames[i].function == &generated) {
            generated_frames_add(&names->generated, names->shared, chunk, frames[i].address,
                                 &frames[i]);
        }
    }
}

static void read_trace(catalog *names, raw_chunk *chunk, uint64_t key, stored_trace *trace) {
    const declared_type *type = chunk->types.known[TYPE_STACK_TRACE];
    cursor in;
    if (!raw_chunk_find_constant(chunk, type, key, &in)) {
        return;
    }
    for (const declared_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        bool is_plain = !field->is_key && !field->is_array;
        if (field->is_array && !field->is_key && field->type->known_as == TYPE_STACK_FRAME) {
            read_frames(names, chunk, &in, trace);
        } else if (is_plain && strcmp(field->name, "truncated") == 0) {
            trace->public.is_cut = read_number(&in, field->type->known_as) != 0;
        } else {
            skip_field(&in, field);
        }
    }
}

const tenure_trace *catalog_note_trace(catalog *names, raw_chunk *chunk,
                                       const stack_total_record *record, size_t heap_index) {
    catalog_entry *entry = find(names, TYPE_STACK_TRACE, record->stack);
    if (!entry) {
        entry = add(names, TYPE_STACK_TRACE, record->stack);
        entry->trace.public = (tenure_trace){
            .index = names->trace_count++,
            .heap = catalog_class_name(names, chunk, record->heap),
            .type = record->type ? catalog_class_name(names, chunk, record->type) : NULL,
            .heap_index = heap_index};
    }
    /* A recorder that was short of memory writes a trace empty, and may write it whole later. */
    if (entry->trace.public.depth == 0) {
        read_trace(names, chunk, record->stack, &entry->trace);
    }
    return &entry->trace.public;
}

const tenure_trace *catalog_note_waiting_trace(catalog *names, raw_chunk *chunk,
                                               const wait_total_record *record) {
    stack_total_record total = {.stack = record->stack, .type = record->kind};
    const tenure_trace *trace = catalog_note_trace(names, chunk, &total, TENURE_NO_HEAP);
    find(names, TYPE_STACK_TRACE, record->stack)->trace.lock = record->lock;
    return trace;
}

const tenure_trace *catalog_trace(const catalog *names, uint64_t key) {
    const catalog_entry *entry = find(names, TYPE_STACK_TRACE, key);
    return entry ? &entry->trace.public : NULL;
}

const tenure_frame *tenure_trace_frame(const tenure_trace *trace, size_t index) {
    return index < trace->depth ? &((const stored_trace *)trace)->frames[index] : NULL;
}
