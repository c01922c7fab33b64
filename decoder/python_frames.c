#include "decoder/python_frames.h"

#include <fnmatch.h>

typedef enum frame_owner { OTHER, SCRIPT, INTERPRETER, FOREIGN_CALL, C_LIBRARY } frame_owner;

static frame_owner owner_of(const tenure_frame *frame) {
    static const struct {
        const char *pattern;
        frame_owner owner;
    } modules[] = {
        {"python", INTERPRETER},          {"python[0-9]*", INTERPRETER},
        {"libpython[0-9]*", INTERPRETER}, {"platform-python*", INTERPRETER},
        {"libffi.so*", FOREIGN_CALL},     {"libc.so*", C_LIBRARY},
        {"libc-2.*", C_LIBRARY},          {"ld-*.so*", C_LIBRARY},
    };
    const tenure_module *module = frame->function->module;
    if (!module || module->is_source) {
        return module ? SCRIPT : OTHER;
    }
    for (size_t i = 0; i < sizeof modules / sizeof *modules; i++) {
        if (fnmatch(modules[i].pattern, module->name, 0) == 0) {
            return modules[i].owner;
        }
    }
    return fnmatch("*/python3*/lib-dynload/*", module->path, 0) == 0 ? INTERPRETER : OTHER;
}

bool hide_python_interpreter(tenure_frame *frames, size_t *depth) {
    size_t end = *depth;
    while (end > 0 && owner_of(&frames[end - 1]) != SCRIPT) {
        end--;
    }
    bool has_interpreter = false;
    frame_owner allocator = C_LIBRARY;
    for (size_t i = 0; end > 0 && i < *depth && !has_interpreter; i++) {
        frame_owner owner = owner_of(&frames[i]);
        has_interpreter = owner == INTERPRETER;
        allocator = allocator == C_LIBRARY ? owner : allocator;
    }
    if (!has_interpreter) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *depth; i++) {
        frame_owner owner = owner_of(&frames[i]);
        if (owner == OTHER || owner == SCRIPT || (owner == C_LIBRARY && i < end)) {
            frames[kept++] = frames[i];
        }
    }
    *depth = kept;
    return allocator == INTERPRETER;
}
