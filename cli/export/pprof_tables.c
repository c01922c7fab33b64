#include "cli/export/pprof_tables.h"

#include "cli/terminal/terminal.h"

void *new_pprof_message(pprof_tables *tables, const ProtobufCMessageDescriptor *type) {
    void *message = own(&tables->owned, allocate(1, type->sizeof_message));
    protobuf_c_message_init(type, message);
    return message;
}

/* pprof prints strings as they are, so they are made safe for a terminal here. */
int64_t pprof_string(pprof_tables *tables, const char *text) {
    number_of_text(&tables->strings, ""); /* must be the first */
    char *safe = printable(text ? text : "");
    size_t index = number_of_text(&tables->strings, safe);
    free(safe);
    return (int64_t)index;
}

/* Addresses are those of the module's file, so each mapping starts at 0. */
uint64_t pprof_mapping(pprof_tables *tables, const tenure_module *module) {
    if (!module || module->is_source) {
        return 0;
    }
    int64_t key[] = {pprof_string(tables, *module->path ? module->path : module->name),
                     pprof_string(tables, module->build_id)};
    uint64_t id = number_of_key(&tables->mapping_keys, key, sizeof key) + 1;
    if (id > tables->mappings.count) {
        Pprof__Mapping *mapping = APPEND(tables->mappings) = NEW_MESSAGE(tables, mapping);
        mapping->id = id;
        mapping->memory_limit = UINT64_C(1) << 32;
        mapping->filename = key[0];
        mapping->build_id = key[1];
        mapping->has_functions = true;
    }
    return id;
}

/* It gets no system name: pprof would cut a name that equals it down to its last word. */
static uint64_t function_id(pprof_tables *tables, trace_position position) {
    int64_t key[] = {pprof_string(tables, exported_name(position)),
                     pprof_string(tables, position.location ? position.location->path : NULL)};
    uint64_t id = number_of_key(&tables->function_keys, key, sizeof key) + 1;
    if (id > tables->functions.count) {
        Pprof__Function *function = APPEND(tables->functions) = NEW_MESSAGE(tables, function);
        function->id = id;
        function->name = key[0];
        function->filename = key[1];
    }
    return id;
}

static void add_location(pprof_tables *tables, const trace_position *lines, size_t count) {
    Pprof__Location *location = APPEND(tables->locations) = NEW_MESSAGE(tables, location);
    location->id = tables->locations.count;
    location->n_line = count;
    location->line = own(&tables->owned, allocate(count, sizeof *location->line));
    for (size_t i = 0; i < count; i++) {
        location->line[i] = NEW_MESSAGE(tables, line);
        location->line[i]->function_id = function_id(tables, lines[i]);
        location->line[i]->line = lines[i].location ? lines[i].location->line : 0;
    }
    location->mapping_id = pprof_mapping(tables, position_module(*lines));
    if (location->mapping_id) {
        location->address = tenure_trace_frame(lines->trace, lines->frame)->address;
        Pprof__Mapping *mapping = tables->mappings.items[location->mapping_id - 1];
        mapping->has_line_numbers |= location->line[0]->line != 0;
        mapping->has_filenames = mapping->has_inline_frames = mapping->has_line_numbers;
    }
}

/* `lines` are the functions of one frame. */
static uint64_t location_id(pprof_tables *tables, const trace_position *lines, size_t count) {
    const tenure_frame *frame = tenure_trace_frame(lines->trace, lines->frame);
    uintptr_t key[] = {(uintptr_t)lines->location, (uintptr_t)exported_name(*lines), count,
                       frame ? frame->address : 0};
    uint64_t id = number_of_key(&tables->location_keys, key, sizeof key) + 1;
    if (id > tables->locations.count) {
        add_location(tables, lines, count);
    }
    return id;
}

void set_pprof_stack(pprof_tables *tables, Pprof__Sample *sample, const exported_stack *stack) {
    sample->location_id = own(&tables->owned, allocate(stack->count, sizeof(uint64_t)));
    for (size_t first = 0, end = 0; first < stack->count; first = end) {
        while (end < stack->count && stack->items[end].frame == stack->items[first].frame) {
            end++;
        }
        sample->location_id[sample->n_location_id++] =
            location_id(tables, &stack->items[first], end - first);
    }
}

void set_pprof_tables(const pprof_tables *tables, Pprof__Profile *profile) {
    profile->string_table = tables->strings.keys.items;
    profile->n_string_table = tables->strings.keys.count;
    profile->mapping = tables->mappings.items;
    profile->n_mapping = tables->mappings.count;
    profile->function = tables->functions.items;
    profile->n_function = tables->functions.count;
    profile->location = tables->locations.items;
    profile->n_location = tables->locations.count;
}

void pprof_tables_free(pprof_tables *tables) {
    numbering_free(&tables->strings);
    numbering_free(&tables->mapping_keys);
    numbering_free(&tables->function_keys);
    numbering_free(&tables->location_keys);
    free(tables->mappings.items);
    free(tables->functions.items);
    free(tables->locations.items);
    free_owned(&tables->owned);
}
