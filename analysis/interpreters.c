#include "analysis/interpreters.h"

#include <ctype.h>
#include <string.h>

#include "decoder/catalog.h"

bool is_interpreter(const tenure_module *module) {
    static const char *const names[] = {"ruby",  "perl", "python", "pypy",  "php",    "tcl",
                                        "tclsh", "node", "nodejs", "guile", "luajit", "R"};
    const char *name = module ? module->name : "";
    name += strncmp(name, "lib", strlen("lib")) == 0 ? strlen("lib") : 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(name, names[i], length) == 0) { /* alone, or before a version or an ending */
            const char *rest = name + length + (name[length] == '-');
            if (!*rest || *rest == '.' || isdigit((unsigned char)*rest)) {
                return true;
            }
        }
    }
    return false;
}

bool runs_in_interpreter(const tenure_trace *trace) {
    if (is_by_hidden_interpreter(trace)) {
        return true;
    }
    for (size_t i = 0; i < trace->depth; i++) {
        if (is_interpreter(tenure_trace_frame(trace, i)->function->module)) {
            return true;
        }
    }
    return false;
}
