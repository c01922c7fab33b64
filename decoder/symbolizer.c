/* Joins the names in a recording with what the files on this machine add. */
#include "decoder/symbolizer.h"

#include <inttypes.h>
#include <libiberty/demangle.h>

#include "base/offline/text.h"
#include "decoder/debug_file.h"
#include "decoder/source_lines.h"

/* Modules with one build id share a file, so a recording of many processes opens it once. */
typedef struct known_file {
    const char *build_id;
    debug_file file;
    source_index sources;
    UT_hash_handle hh;
} known_file;

/* A reader keeps each name once, so processes of one program share their locations. */
typedef struct frame_key {
    const char *symbol, *module_name, *module_path, *build_id;
    uint64_t start, address, is_source;
} frame_key;

typedef struct known_frame {
    frame_key key;
    const tenure_location *location;
    UT_hash_handle hh;
} known_frame;

typedef struct known_root {
    const tenure_root *root;
    const char *name;
    UT_hash_handle hh;
} known_root;

struct tenure_symbolizer {
    LIST(const char *) folders; /* the last is NULL */
    known_file *files;
    known_frame *frames;
    known_root *roots;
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
    for (known_file *each = symbolizer->files; each; each = each->hh.next) {
        source_index_free(&each->sources);
        debug_file_close(&each->file);
    }
    HASH_CLEAR(hh, symbolizer->files);
    HASH_CLEAR(hh, symbolizer->frames);
    HASH_CLEAR(hh, symbolizer->roots);
    free(symbolizer->folders.items);
    free_owned(&symbolizer->owned);
    free(symbolizer);
}

static known_file *file_of(tenure_symbolizer *symbolizer, const tenure_module *module) {
    known_file *known = NULL;
    HASH_FIND_STR(symbolizer->files, module->build_id, known);
    if (!known) {
        known = own(&symbolizer->owned, NEW(known_file));
        known->build_id = own(&symbolizer->owned, copy_string(module->build_id));
        debug_file_open(&known->file, module, symbolizer->folders.items);
        HASH_ADD_KEYPTR(hh, symbolizer->files, known->build_id, strlen(known->build_id), known);
    }
    return known;
}

/* The compiler's copies of a function, and a symbol's version, are the same function to a reader.
 */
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
    known_frame *known = NULL;
    HASH_FIND(hh, symbolizer->frames, &key, sizeof key, known);
    if (!known) {
        known = own(&symbolizer->owned, NEW(known_frame));
        known->key = key;
        known->location = (module->is_source ? locate_in_source : locate)(symbolizer, frame);
        HASH_ADD(hh, symbolizer->frames, key, sizeof key, known);
    }
    return known->location;
}

const char *tenure_symbolize_root(tenure_symbolizer *symbolizer, const tenure_root *root) {
    known_root *known = NULL;
    HASH_FIND_PTR(symbolizer->roots, &root, known);
    if (known || !root->module) {
        return known ? known->name : root->name;
    }
    const char *symbol =
        root->has_symbol
            ? root->name
            : debug_file_symbol_at(&file_of(symbolizer, root->module)->file, root->address);
    known = own(&symbolizer->owned, NEW(known_root));
    known->root = root;
    known->name = symbol ? readable_name(symbolizer, symbol) : root->name;
    HASH_ADD_PTR(symbolizer->roots, root, known);
    return known->name;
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
