#include "analysis/position.h"

#include <fnmatch.h>
#include <string.h>

static trace_position at_frame(tenure_symbolizer *symbolizer, const tenure_trace *trace,
                               size_t index) {
    const tenure_frame *frame = tenure_trace_frame(trace, index);
    return (trace_position){trace, index, frame ? tenure_symbolize(symbolizer, frame) : NULL};
}

static bool is_part_of_tenure(trace_position position) {
    const tenure_module *module = position_module(position);
    return position.location && (strcmp(position.location->function, "tenure_alloc") == 0 ||
                                 (module && fnmatch("libtenure_*.so*", module->name, 0) == 0));
}

trace_position trace_innermost(tenure_symbolizer *symbolizer, const tenure_trace *trace) {
    trace_position position = at_frame(symbolizer, trace, 0);
    return is_part_of_tenure(position) ? trace_caller(symbolizer, position) : position;
}

trace_position trace_caller(tenure_symbolizer *symbolizer, trace_position position) {
    do {
        position.location = position.location->inlined_into;
        position =
            position.location ? position : at_frame(symbolizer, position.trace, position.frame + 1);
    } while (is_part_of_tenure(position));
    return position;
}

uint64_t position_address(trace_position position) {
    return position.location ? tenure_trace_frame(position.trace, position.frame)->address : 0;
}

const tenure_module *position_module(trace_position position) {
    return position.location ? tenure_trace_frame(position.trace, position.frame)->function->module
                             : NULL;
}

const char *position_function(trace_position position) {
    return position.location ? position.location->function : "[no stack]";
}

static const char *module_name(trace_position position) {
    return position_module(position) ? position_module(position)->name : "";
}

static const char *file_name(trace_position position) {
    return position.location && position.location->path ? basename(position.location->path) : "";
}

int compare_site_functions(trace_position first, trace_position second) {
    int order = strcmp(position_function(first), position_function(second));
    order = order ? order : strcmp(module_name(first), module_name(second));
    return order ? order : strcmp(file_name(first), file_name(second));
}
