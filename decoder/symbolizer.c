/* Joins the names in a recording with what the files on this machine add. */
#include "decoder/symbolizer.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <unistd.h>

#include "base/offline/dictionary.h"
#include "base/offline/text.h"
#include "decoder/debug_file.h"
#include "decoder/imported_call.h"
#include "decoder/source_lines.h"

/* Modules with one build id share a file, so a recording of many processes opens it once. */
typedef struct known_file {
    debug_file file;
    source_index sources;
} known_file;

/* A reader keeps each name once, so processes of one program share their locations. */
typedef struct frame_key {
    const char *symbol, *module_name, *module_path, *build_id;
    uint64_t start, address, is_source;
} frame_key;

typedef struct stored_location {
    tenure_location public;
    const char *symbol; /* NULL for a language's function, or if there is none */
} stored_location;

struct tenure_symbolizer {
    debug_sources sources;
    LIST(known_file *) files;
    dictionary files_by_module, files_by_build_id, locations_by_frame, names_by_root;
    dictionary signatures_by_symbol, callees_by_location;
    owned_memory owned;
};

tenure_symbolizer *tenure_symbolizer_open(const char *const *debug_folders) {
    tenure_symbolizer *symbolizer = NEW(tenure_symbolizer);
    for (; debug_folders && *debug_folders; debug_folders++) {
        APPEND(symbolizer->sources.folders) = copy_string(*debug_folders);
    }
    return symbolizer;
}

void tenure_symbolizer_close(tenure_symbolizer *symbolizer) {
    if (!symbolizer) {
        return;
    }
    for (size_t i = 0; i < symbolizer->files.count; i++) {
        source_index_free(&symbolizer->files.items[i]->sources);
        debug_file_close(&symbolizer->files.items[i]->file);
    }
    free(symbolizer->files.items);
    dictionary_free(&symbolizer->files_by_build_id);
    dictionary_free(&symbolizer->locations_by_frame);
    dictionary_free(&symbolizer->names_by_root);
    dictionary_free(&symbolizer->files_by_module);
    dictionary_free(&symbolizer->signatures_by_symbol);
    dictionary_free(&symbolizer->callees_by_location);
    debug_sources_free(&symbolizer->sources);
    free_owned(&symbolizer->owned);
    free(symbolizer);
}

/* A build that was not found by one module's path may be found by another's. */
static known_file *file_of(tenure_symbolizer *symbolizer, const tenure_module *module) {
    const char *key[] = {module->path, module->build_id};
    known_file **known = DICTIONARY_FIND(&symbolizer->files_by_module, key);
    if (known) {
        return *known;
    }
    known = DICTIONARY_ADD(&symbolizer->files_by_module, key, known_file *);
    const char *id = module->build_id;
    known_file **same = dictionary_find(&symbolizer->files_by_build_id, id, strlen(id));
    same = same ? same
                : dictionary_add(&symbolizer->files_by_build_id, id, strlen(id), sizeof(void *));
    if (!*same || !(*same)->file.dwarf) {
        *same = own(&symbolizer->owned, NEW(known_file));
        debug_file_open(&(*same)->file, module, &symbolizer->sources);
        APPEND(symbolizer->files) = *same;
    }
    return *known = *same;
}

/* To a reader, a function's clones and a symbol's versions are all the same function. */
static void strip_variant(char *symbol) {
    static const char *const suffixes[] = {".cold",      ".constprop.", ".isra.", ".llvm.",
                                           ".lto_priv.", ".part.",      "@"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *suffix = strstr(symbol, suffixes[i]);
        if (suffix && suffix > symbol) {
            *suffix = '\0';
        }
    }
    char *dot = strrchr(symbol, '.'); /* a function's static variable has a number */
    if (dot && dot > symbol && dot[1] && dot[1 + strspn(dot + 1, "0123456789")] == '\0') {
        *dot = '\0';
    }
}

static const char *demangle(tenure_symbolizer *symbolizer, const char *symbol, int options) {
    const char *inner = "__GI_"; /* how glibc calls its own functions */
    char *plain = copy_string(symbol + (strncmp(symbol, inner, strlen(inner)) ? 0 : strlen(inner)));
    strip_variant(plain);
    char *demangled = cplus_demangle(plain, DMGL_AUTO | options); /* tries Rust's, then C++'s */
    char *name = valid_utf8(demangled ? demangled : plain);
    free(demangled);
    free(plain);
    return own(&symbolizer->owned, name);
}

static const char *readable_name(tenure_symbolizer *symbolizer, const char *symbol) {
    return demangle(symbolizer, symbol, DMGL_ANSI);
}

static const char *signature_of(tenure_symbolizer *symbolizer, const char *symbol) {
    const char **signature = DICTIONARY_FIND(&symbolizer->signatures_by_symbol, symbol);
    if (!signature) {
        signature = DICTIONARY_ADD(&symbolizer->signatures_by_symbol, symbol, const char *);
        *signature = demangle(symbolizer, symbol, DMGL_ANSI | DMGL_PARAMS);
    }
    return *signature;
}

/* Whether the linker may have folded identical functions into this one. C reserves the names that
 * start with an underscore, and libc's aliases have those. */
static bool is_shared(tenure_symbolizer *symbolizer, const debug_file *file,
                      const sized_symbol *symbol) {
    for (const sized_symbol *other = symbol;
         other && other > file->symbols.items && (--other)->start == symbol->start;) {
        const char *name = readable_name(symbolizer, other->name);
        if (name[0] != '_' && strcmp(name, readable_name(symbolizer, symbol->name)) != 0) {
            return true;
        }
    }
    return false;
}

static const char *placeholder_name(tenure_symbolizer *symbolizer,
                                    const tenure_function *function) {
    return function->module
               ? own(&symbolizer->owned,
                     format_string("%s+0x%" PRIx64, function->module->name, function->start))
               : "[generated code]";
}

static const tenure_location *locate(tenure_symbolizer *symbolizer, const tenure_frame *frame) {
    const tenure_function *function = frame->function;
    known_file *known = function->module ? file_of(symbolizer, function->module) : NULL;
    const sized_symbol *symbol = known ? debug_file_symbol_at(&known->file, frame->address) : NULL;
    source_positions positions = {0};
    bool is_folded = false;
    if (known && known->file.dwarf) {
        is_folded = is_shared(symbolizer, &known->file, symbol);
        positions =
            source_index_find(&known->sources, known->file.dwarf, frame->address, is_folded);
    }
    if (positions.count == 0) {
        APPEND(positions) = (source_position){0};
    }
    /* Symbols have the full names that DWARF lacks for a static C++ function. But of folded
     * functions, only DWARF's name goes with the lines. */
    const char *name = function->symbol || !symbol ? function->symbol : symbol->name;
    if (name && !(is_folded && positions.items[0].function)) {
        positions.items[0].function = name;
    }

    const tenure_location *outer = NULL;
    for (const source_position *at = positions.items; at < positions.items + positions.count;
         at++) {
        stored_location *location = own(&symbolizer->owned, NEW(stored_location));
        location->symbol = at->function;
        location->public = (tenure_location){
            .function = at->function ? readable_name(symbolizer, at->function)
                                     : placeholder_name(symbolizer, function),
            .has_symbol = at->function != NULL,
            .path = at->path ? own(&symbolizer->owned, valid_utf8(at->path)) : NULL,
            .line = at->path ? at->line : 0,
            .inlined_into = outer,
        };
        outer = &location->public;
    }
    free(positions.items);
    return outer;
}

static const tenure_location *locate_in_source(tenure_symbolizer *symbolizer,
                                               const tenure_frame *frame) {
    const tenure_function *function = frame->function;
    tenure_location *location = own(&symbolizer->owned, NEW(stored_location));
    *location = (tenure_location){.function = function->symbol ? function->symbol : "?",
                                  .has_symbol = true,
                                  .is_language = true,
                                  .path = function->module->path[0] ? function->module->path : NULL,
                                  .line = function->module->path[0] ? (unsigned)frame->address : 0};
    return location;
}

const tenure_location *tenure_symbolize(tenure_symbolizer *symbolizer, const tenure_frame *frame) {
    const tenure_function *function = frame->function;
    const tenure_module *module = function->module ? function->module : &(tenure_module){0};
    frame_key key = {function->symbol, module->name,   module->path,     module->build_id,
                     function->start,  frame->address, module->is_source};
    const tenure_location **location = DICTIONARY_FIND(&symbolizer->locations_by_frame, key);
    if (!location) {
        location = DICTIONARY_ADD(&symbolizer->locations_by_frame, key, const tenure_location *);
        *location =
            module->is_source ? locate_in_source(symbolizer, frame) : locate(symbolizer, frame);
    }
    return *location;
}

const char *location_signature(tenure_symbolizer *symbolizer, const tenure_location *location) {
    const char *symbol = ((const stored_location *)location)->symbol;
    return symbol ? signature_of(symbolizer, symbol) : location->function;
}

const char *callee_signature(tenure_symbolizer *symbolizer, const tenure_frame *frame) {
    const tenure_module *module = frame->function->module;
    const void *location = tenure_symbolize(symbolizer, frame);
    const char **callee = DICTIONARY_FIND(&symbolizer->callees_by_location, location);
    if (!callee) {
        callee = DICTIONARY_ADD(&symbolizer->callees_by_location, location, const char *);
        *callee = module && !module->is_source
                      ? imported_call_at(&file_of(symbolizer, module)->file, frame->address)
                      : NULL;
    }
    return *callee ? signature_of(symbolizer, *callee) : NULL;
}

const char *why_no_line(tenure_symbolizer *symbolizer, const tenure_frame *frame) {
    const known_file *known = file_of(symbolizer, frame->function->module);
    if (known->file.lack) {
        return known->file.lack;
    }
    const char *part = source_index_missing_part(&known->sources, frame->address);
    if (!part) {
        return "has debug information for only some of its code: compile all of it with -g";
    }
    const char *path = known->file.inputs.items[known->file.inputs.count - 1].path;
    const char *package = own(&symbolizer->owned, format_string("%s.dwp", path));
    return own(&symbolizer->owned,
               access(package, F_OK) == 0
                   ? format_string("has split debug information in %s, which is of another build, "
                                   "or which this libdw cannot read: that takes elfutils 0.191, "
                                   "or else the .dwo files",
                                   basename(package))
                   : format_string("has split debug information in %s, which is missing, of "
                                   "another build, or unreadable to libdw: put it beside %s",
                                   part, basename(path)));
}

/* GCC tags every variable whose type has a std::string or a std::list in it. */
static const char *variable_name(tenure_symbolizer *symbolizer, const char *symbol) {
    const char *name = readable_name(symbolizer, symbol);
    const char *tag = strstr(name, "[abi:");
    const char *end = tag ? strchr(tag, ']') : NULL;
    return end ? own(&symbolizer->owned, format_string("%.*s%s", (int)(tag - name), name, end + 1))
               : name;
}

static const char *name_of_global(tenure_symbolizer *symbolizer, const tenure_root *root) {
    if (root->has_symbol) {
        return variable_name(symbolizer, root->name);
    }
    const sized_symbol *symbol =
        debug_file_symbol_at(&file_of(symbolizer, root->module)->file, root->address);
    return symbol ? variable_name(symbolizer, symbol->name) : root->name;
}

const char *tenure_symbolize_root(tenure_symbolizer *symbolizer, const tenure_root *root) {
    if (!root->module) {
        return root->name;
    }
    const char **name = DICTIONARY_FIND(&symbolizer->names_by_root, root);
    if (!name) {
        name = DICTIONARY_ADD(&symbolizer->names_by_root, root, const char *);
        *name = name_of_global(symbolizer, root);
    }
    return *name;
}

const char *tenure_symbolize_variable(tenure_symbolizer *symbolizer, const tenure_module *module,
                                      uint64_t address) {
    const sized_symbol *symbol =
        module->is_source ? NULL
                          : debug_file_symbol_at(&file_of(symbolizer, module)->file, address);
    if (!symbol) {
        return NULL;
    }
    const char *name = variable_name(symbolizer, symbol->name);
    return address == symbol->start
               ? name
               : own(&symbolizer->owned,
                     format_string("%s+0x%" PRIx64, name, address - symbol->start));
}

bool tenure_symbolizer_has_file(tenure_symbolizer *symbolizer, const tenure_module *module) {
    return file_of(symbolizer, module)->file.inputs.count > 0;
}

bool module_defines(tenure_symbolizer *symbolizer, const tenure_module *module,
                    const char *symbol) {
    const debug_file *file = &file_of(symbolizer, module)->file;
    for (size_t i = 0; i < file->symbols.count; i++) {
        if (strcmp(file->symbols.items[i].name, symbol) == 0) {
            return true;
        }
    }
    return false;
}
