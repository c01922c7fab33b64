#include "analysis/generated_code.h"

#include <string.h>

#include "analysis/selection.h"
#include "analysis/standard_library.h"
#include "format/heap_names.h"

/* clang-format off */
static const char *const *const runtime_modules[] = {
    [JIT_NODE] = (const char *const[]){"node", "nodejs", "libnode.so*", NULL},
    [JIT_JVM] = (const char *const[]){
        "libjvm.so", "libjli.so", "libjava.so", "libzip.so", "libnio.so", "libnet.so", NULL},
    [JIT_DOTNET] = (const char *const[]){
        "dotnet", "libhostfxr.so", "libhostpolicy.so", "libcoreclr.so", "libSystem.*.so", NULL},
};

/* Some builds of those runtimes have these inside them, and others beside them. */
static const char *const bundled_modules[] = {
    "libz.so*", "libuv.so*", "libbrotli*", "libcrypto.so*", "libssl.so*", "libicu*", NULL};

static const char *const library_functions[] = {
    /* V8 */
    "Builtin:*", "BytecodeHandler:*", "Handler:*", "Stub:*", "RegExp[:.]*",
    /* The JVM */
    "java.*", "javax.*", "jdk.*", "sun.*", "StubRoutines*", "*[ _]stub*", "* adapters", "*Blob",
    /* .NET */
    "System.*", "Microsoft.Win32.*", "Interop+*", "Interop::*", "*IL_STUB_*", "stub<*", "GenerateResolveStub*",
    NULL};

/* One piece of code for all the functions that it runs: the JVM's, and V8's. */
static const char *const interpreters[] = {"Interpreter", "Builtin*InterpreterEntryTrampoline", NULL};

/* What these allocate is for all code, whichever function happened to set them off. */
static const char *const housekeeping[] = {
    "*::CollectGarbage*", "*::GarbageCollect*", "*::Runtime_StackGuard*", "*::Runtime_*Compile*",
    "*::Runtime_BytecodeBudget*", "*PreStubWorker*", NULL};
/* clang-format on */

static jit_runtime runtime_with(const tenure_module *module) {
    for (jit_runtime each = JIT_NODE; module && each <= JIT_DOTNET; each++) {
        if (matches_any(runtime_modules[each], module->name)) {
            return each;
        }
    }
    return JIT_UNKNOWN;
}

jit_runtime runtime_of(const tenure_trace *trace, const tenure_module *program) {
    jit_runtime found = runtime_with(program);
    for (size_t i = 0; !found && i < trace->depth; i++) {
        found = runtime_with(tenure_trace_frame(trace, i)->function->module);
    }
    return found;
}

static bool is_generated(trace_position position) {
    const tenure_module *module = position_module(position);
    return position.location && (!module || module->is_generated);
}

static bool is_nameless(trace_position position) {
    return position.location && !position_module(position);
}

static bool is_interpreted(trace_position position) {
    return position.location &&
           (is_generated(position) || runtime_with(position_module(position))) &&
           matches_any(interpreters, position.location->function);
}

static bool has_generated_code_within(const tenure_trace *trace, size_t depth) {
    for (size_t i = 0; i < depth; i++) {
        const tenure_module *module = tenure_trace_frame(trace, i)->function->module;
        if (!module || module->is_generated) {
            return true;
        }
    }
    return false;
}

bool is_runtime_library(trace_position position) {
    const tenure_location *location = position.location;
    if (!is_generated(position)) {
        return has_generated_code_within(position.trace, position.frame) &&
               runtime_with(position_module(position));
    }
    return location->path ? matches_pattern("node:*", location->path)
                          : matches_any(library_functions, location->function);
}

/* A runtime maps memory for its own heap, not for the function that finds the heap full. */
static bool is_housekeeping(tenure_symbolizer *symbolizer, trace_position script) {
    bool is_so = strcmp(script.trace->heap, MAPPING_HEAP) == 0;
    FOR_EACH_CALLEE (at, symbolizer, script) {
        is_so |= matches_any(housekeeping, at.location->function);
    }
    return is_so;
}

static bool is_runtimes_own(trace_position at) {
    const tenure_module *module = position_module(at);
    return is_in_standard_library(at) || runtime_with(module) ||
           matches_any(bundled_modules, module->name);
}

static bool lacks_name(trace_position at) {
    return is_nameless(at) || is_interpreted(at);
}

/* Node's map leaves out V8's copies of its builtins, and those of its own functions that were
 * compiled into its snapshot. Only its own code calls the latter. */
static bool is_nodes_own(tenure_symbolizer *symbolizer, trace_position at) {
    if (runtime_of(at.trace, NULL) != JIT_NODE) {
        return false;
    }
    bool is_function = is_interpreted(at);
    while (lacks_name(at) || (at.location && !is_generated(at))) {
        at = trace_caller(symbolizer, at);
    }
    return at.location && (!is_function || is_runtime_library(at));
}

/* The innermost frame that stands for a function of the script, with a name or without. */
static trace_position first_script_frame(tenure_symbolizer *symbolizer, trace_position at) {
    trace_position unnamed = {0};
    for (; at.location; at = trace_caller(symbolizer, at)) {
        if (lacks_name(at)) {
            unnamed = unnamed.location ? unnamed : at;
            if (!is_nodes_own(symbolizer, at)) {
                break;
            }
        } else if (at.location->is_language && !is_runtime_library(at)) {
            return at;
        }
    }
    return unnamed;
}

trace_position find_script_caller(tenure_symbolizer *symbolizer, trace_position native) {
    if (!has_generated_code_within(native.trace, native.trace->depth)) {
        return native;
    }
    trace_position at = native;
    while (at.location && !is_generated(at) && !is_interpreted(at) && is_runtimes_own(at)) {
        at = trace_caller(symbolizer, at);
    }
    trace_position script = is_generated(at) || is_interpreted(at)
                                ? first_script_frame(symbolizer, at)
                                : (trace_position){0};
    return is_generated(script) && !lacks_name(script) && !is_housekeeping(symbolizer, script)
               ? script
               : native;
}

missing_names find_missing_names(tenure_symbolizer *symbolizer, const tenure_trace *trace) {
    trace_position script = first_script_frame(symbolizer, trace_innermost(symbolizer, trace));
    return !lacks_name(script) || is_housekeeping(symbolizer, script) ? NAMES_COMPLETE
           : is_interpreted(script)                                   ? NAMES_INTERPRETED
                                                                      : NAMES_UNLISTED;
}

bool ends_at_cgo(tenure_symbolizer *symbolizer, const tenure_trace *trace) {
    static const char *const gates[] = {"runtime.asmcgocall*", "_cgo_*_Cfunc_*", "_cgo_*_C2func_*",
                                        NULL};
    for (trace_position at = trace_innermost(symbolizer, trace); trace->is_cut && at.location;
         at = trace_caller(symbolizer, at)) {
        if (matches_any(gates, at.location->function)) {
            return true;
        }
    }
    return false;
}
