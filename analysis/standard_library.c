#include "analysis/standard_library.h"

#include <string.h>

#include "analysis/generated_code.h"
#include "analysis/selection.h"

/* clang-format off */
static const char *const modules[] = {
    "libc.so*", "libc-2.*.so", "ld-linux*.so*", "ld-2.*.so", "libm.so*", "libpthread[.-]*", "libdl[.-]*",
    "librt[.-]*", "libresolv[.-]*", "libnss_*", "libanl[.-]*", "libgcc_s.so*", "libstdc++.so*",
    "libc++.so*", "libc++abi.so*", "libstd-*.so", NULL};

/* Inlined code has no qualified name at times, but its file gives it away. */
static const char *const sources[] = {
    "*/include/c++/*", "*/include/*bits/stdio2.h", "*/include/*bits/stdio.h", "*library/core/src/*",
    "*library/alloc/src/*", "*library/std/src/*", "/rust/deps/*", NULL};

static const char *const namespaces[] = {"std::*", "__gnu_cxx::*", "__cxxabiv1::*", "__cxa_*",
                                         "__gthread_*", NULL};

/* A C++ program may well have namespaces of these names. */
static const char *const crates[] = {"std::*", "core::*", "alloc::*", "hashbrown::*", NULL};

/* Traits that the library implements for every type. */
static const char *const blanket_traits[] = {"alloc::*", "core::convert::Into*", NULL};
/* clang-format on */

/* Python's generates code for data classes and named tuples, and before 3.12 gives a comprehension
 * a frame. NumPy is as much a store of other code's data. */
static bool is_pythons(const tenure_location *location) {
    static const char *const files[] = {"*/lib*/python3.*/*", "<frozen *", NULL};
    static const char *const generated[] = {"*__init__", "*__new__", "<lambda>", NULL};
    static const char *const comprehensions[] = {"*<listcomp>", "*<dictcomp>", "*<setcomp>", NULL};
    return matches_pattern("*-packages/numpy/*", location->path) ||
           (matches_any(files, location->path) &&
            !matches_pattern("*/python3.*/*-packages/*", location->path)) ||
           (matches_pattern("<string>", location->path) &&
            matches_any(generated, location->function)) ||
           matches_any(comprehensions, location->function);
}

static bool is_rust(trace_position position) {
    static const char *const manglings[] = {"_R*", "_ZN*17h????????????????E*", NULL};
    const char *symbol = tenure_trace_frame(position.trace, position.frame)->function->symbol;
    return matches_any(manglings, symbol) || matches_pattern("*.rs", position.location->path);
}

/* A method is named as "<Type>::method" or "<Type as Trait>::method". */
static bool is_rust_library_name(const char *name) {
    if (name[0] != '<') {
        return matches_any(crates, name);
    }
    const char *type = name + strspn(name, "<&*[(");
    static const char *const qualifiers[] = {"mut ", "const ", "dyn "};
    for (size_t i = 0; i < sizeof qualifiers / sizeof *qualifiers; i++) {
        size_t length = strlen(qualifiers[i]);
        type += strncmp(type, qualifiers[i], length) == 0 ? length : 0;
    }
    const char *trait = NULL;
    int depth = 0;
    for (const char *at = name; *at && (at == name || depth > 0); at++) {
        depth += (*at == '<') - (*at == '>' && at[-1] != '-');
        trait =
            depth == 1 && strncmp(at, " as ", strlen(" as ")) == 0 ? at + strlen(" as ") : trait;
    }
    bool has_path = type[strcspn(type, ":<> ;,])")] == ':'; /* unlike T, str or u8 */
    bool is_library_type = !has_path || name[1] == '[' || matches_any(crates, type);
    return is_library_type ? !trait || matches_any(crates, trait)
                           : matches_any(blanket_traits, trait);
}

bool is_in_standard_library(trace_position position) {
    const tenure_location *location = position.location;
    const tenure_module *module = position_module(position);
    if (is_runtime_library(position)) {
        return true;
    }
    if (location->is_language) {
        return is_pythons(location);
    }
    /* An installed extension of Python's allocates for the script's line that calls it. */
    return matches_any(modules, module ? module->name : NULL) ||
           matches_pattern("*/python3*/*-packages/*.so*", module ? module->path : NULL) ||
           matches_any(sources, location->path) ||
           (is_rust(position) ? is_rust_library_name(location->function)
                              : matches_any(namespaces, location->function));
}

bool is_entry_point(trace_position position) {
    return !position.location->is_language && !position.location->inlined_into &&
           position.frame + 1 == position.trace->depth && !position.trace->is_cut;
}

bool is_only_start_up(tenure_symbolizer *symbolizer, trace_position position) {
    for (; position.location; position = trace_caller(symbolizer, position)) {
        if (!is_entry_point(position) && !is_in_standard_library(position)) {
            return false;
        }
    }
    return true;
}
