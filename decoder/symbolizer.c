/* Joins the names in a recording with what the files on this machine add. */
#include "decoder/symbolizer.h"

#include <inttypes.h>
#include <libiberty/demangle.h>

#include "base/offline/dictionary.h"
#include "base/offline/text.h"
#include "decoder/debug_file.h"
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

struct tenure_symbolizer {
    LIST(const char *) folders; /* the last is NULL */
    LIST(known_file *) files;
    dictionary files_by_build_id, locations_by_frame, names_by_root;
    owned_memory owned;
};

tenure_symbolizer *tenure_symbolizer_open(const char *const *debug_folders) {
    tenure_symbolizer *symbolizer = NEW(tenure_symbolizer);
    for (; debug_folders && *debug_folders; debug_folders++) {
        APPEND(symbolizer->folders) = own(&symbolizer->owned, copy_string(*debug_folders));
    }
    APPEND(symbolizer->folders) = NULL;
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
    free(symbolizer->folders.items);
    free_owned(&symbolizer->owned);
    free(symbolizer);
}

static known_file *file_of(tenure_symbolizer *symbolizer, const tenure_module *module) {
    const char *id = module->build_id;
    known_file *known = dictionary_find(&symbolizer->files_by_build_id, id, strlen(id));
    if (!known) {
        known = dictionary_add(&symbolizer->files_by_build_id, id, strlen(id), sizeof *known);
        debug_file_open(&known->file, module, symbolizer->folders.items);
        APPEND(symbolizer->files) = known;
    }
    return known;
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

static const char *readable_name(tenure_symbolizer *symbolizer, const char *symbol) {
    const char *inner = "__GI_"; /* how glibc calls its own functions */
    char *plain = copy_string(symbol + (strncmp(symbol, inner, strlen(inner)) ? 0 : strlen(inner)));
    strip_variant(plain);
    char *demangled = cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI); /* tries Rust's, then C++'s */
    char *name = valid_utf8(demangled ? demangled : plain);
    free(demangled);
    free(plain);
    return own(&symbolizer->owned, name);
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
    source_positions positions = {0};
    if (known && known->file.dwarf) {
        positions = source_index_find(&known->sources, known->file.dwarf, frame->address);
    }
    if (positions.count == 0) {
        APPEND(positions) = (source_position){0};
    }
    /* Symbols have the full names that DWARF lacks for a static C++ function. */
    const char *symbol = function->symbol;
    symbol = symbol || !known ? symbol : debug_file_symbol_at(&known->file, frame->address);
    positions.items[0].function = symbol ? symbol : positions.items[0].function;

    const tenure_location *outer = NULL;
    for (const source_position *at = positions.items; at < positions.items + positions.count;
         at++) {
        tenure_location *location = own(&symbolizer->owned, NEW(tenure_location));
        *location = (tenure_location){
            .function = at->function ? readable_name(symbolizer, at->function)
                                     : placeholder_name(symbolizer, function),
            .has_symbol = at->function != NULL,
            .path = at->path ? own(&symbolizer->owned, valid_utf8(at->path)) : NULL,
            .line = at->path ? at->line : 0,
            .inlined_into = outer,
        };
        outer = location;
    }
    free(positions.items);
    return outer;
}

static const tenure_location *locate_in_source(tenure_symbolizer *symbolizer,
                                               const tenure_frame *frame) {
    const tenure_function *function = frame->function;
    tenure_location *location = own(&symbolizer->owned, NEW(tenure_location));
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

static const char *name_of_global(tenure_symbolizer *symbolizer, const tenure_root *root) {
    const char *symbol =
        root->has_symbol
            ? root->name
            : debug_file_symbol_at(&file_of(symbolizer, root->module)->file, root->address);
    return symbol ? readable_name(symbolizer, symbol) : root->name;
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

bool tenure_symbolizer_has_file(tenure_symbolizer *symbolizer, const tenure_module *module) {
    return file_of(symbolizer, module)->file.elf != NULL;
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
