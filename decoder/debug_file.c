#include "decoder/debug_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <glob.h>

#include "base/address_range.h"
#include "platform/text_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The search */

typedef struct file_search {
    const char *id;
    elf_inputs *found;
    debug_sources *sources;
    const char *server_failure;
    char *obstacle; /* with a debug file that is there, and is of no use */
} file_search;

static Dwarf *dwarf_of(const elf_inputs *inputs) {
    return inputs->count ? inputs->items[inputs->count - 1].dwarf : NULL;
}

/* Returns what elf_input_open does. */
static int consider(file_search *search, const char *path) {
    bool is_wanted = !dwarf_of(search->found);
    for (size_t i = 0; i < search->found->count; i++) {
        is_wanted &= strcmp(search->found->items[i].path, path) != 0;
    }
    elf_input input;
    int error = is_wanted ? elf_input_open(&input, path, search->id) : 0;
    if (is_wanted && !error) {
        APPEND(*search->found) = input;
    }
    return error;
}

/* For a path at which only this module's debug file is expected. Frees it. */
static void consider_debug_file(file_search *search, char *path) {
    int error = consider(search, path);
    if (!search->obstacle && error == OF_ANOTHER_BUILD) {
        search->obstacle = format_string("%s is of another build", path);
    } else if (!search->obstacle && error == EACCES) {
        search->obstacle = format_string("%s cannot be read (%s)", path, strerror(error));
    }
    free(path);
}

static void consider_by_id(file_search *search, const char *folder) {
    consider_debug_file(
        search, format_string("%s/.build-id/%.2s/%s.debug", folder, search->id, search->id + 2));
}

static void search_folder(file_search *search, const char *folder, const char *path,
                          const char *link) {
    consider_by_id(search, folder);
    if (link && strcmp(link, basename(path)) != 0) {
        consider_debug_file(search, format_string("%s/%s", folder, link));
    }
    consider_debug_file(search, format_string("%s/%s.debug", folder, basename(path)));
    consider_debug_file(search, format_string("%s/%s.debug", folder, path));
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        char *copy = format_string("%s/%s", folder, is_whole ? path : basename(path));
        consider(search, copy);
        free(copy);
    }
}

/* The two slow ways come last. */
static void search_by_id_alone(file_search *search) {
    const found_path *at =
        dwarf_of(search->found) ? NULL : find_in_folders(search->sources, search->id);
    for (; at; at = at->next) {
        consider(search, at->path);
    }
    const char *download = dwarf_of(search->found) ? NULL
                                                   : find_on_servers(search->sources, search->id,
                                                                     &search->server_failure);
    if (download && consider(search, download) != 0) {
        search->server_failure = "it sent another file";
    }
}

/* A recording's text is UTF-8, so each byte of a path that was not has been replaced. */
static char *path_on_disk(const char *recorded, const char *id) {
    static const char any_other_byte[] = "[!\x01-.0-\x7f]";
    if (!strstr(recorded, REPLACEMENT_CHARACTER)) {
        return copy_string(recorded);
    }
    char *pattern = allocate(strlen(recorded) + 1, sizeof any_other_byte);
    char *out = pattern;
    for (const char *at = recorded; *at;) {
        const char *after = after_prefix(at, REPLACEMENT_CHARACTER);
        out = stpcpy(out, after ? any_other_byte : strchr("*?[\\", *at) ? "\\" : "");
        if (after) {
            at = after;
        } else {
            *out++ = *at++;
        }
    }
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    const char *best = matches.gl_pathc ? matches.gl_pathv[0] : recorded;
    for (size_t i = 1; i < matches.gl_pathc; i++) {
        best = strcmp(build_id_of_file(matches.gl_pathv[i]).text, id) ? best : matches.gl_pathv[i];
    }
    char *path = copy_string(best);
    globfree(&matches);
    free(pattern);
    return path;
}

static char *beside(const char *path, const char *name) {
    return format_string("%.*s%s", name[0] == '/' ? 0 : (int)(basename(path) - path), path, name);
}

static const char *debug_link(const elf_inputs *inputs) {
    return inputs->count ? dwelf_elf_gnu_debuglink(inputs->items[0].elf, &(GElf_Word){0}) : NULL;
}

/* Returns what elf_input_open does for the module's own path. */
static int search_for_module(file_search *search, const tenure_module *module) {
    char *path = path_on_disk(module->path, search->id);
    int error = consider(search, path);
    const char *link = debug_link(search->found);
    for (size_t i = 0; i < search->sources->folders.count; i++) {
        search_folder(search, search->sources->folders.items[i], path, link);
    }
    char *folders[] = {copy_string(SYSTEM_DEBUG_FOLDER), beside(path, "."), beside(path, ".debug"),
                       beside(SYSTEM_DEBUG_FOLDER "/", path + (path[0] == '/'))};
    *strrchr(folders[3], '/') = '\0';
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        search_folder(search, folders[i], path, link);
        free(folders[i]);
    }
    free(path);
    search_by_id_alone(search);
    return error;
}

/* libdw would take any file of that name. Returns NULL, or what is lacking. */
static char *join_supplement(debug_file *file, debug_sources *sources) {
    const char *name = NULL;
    const void *bytes = NULL;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &name, &bytes);
    if (size < 2 || size > BUILD_ID_MAX) {
        return NULL;
    }
    build_id_text id = build_id_as_text((build_id){bytes, (size_t)size});
    file_search search = {.id = id.text, .found = &file->supplements, .sources = sources};
    char *real = realpath(file->inputs.items[file->inputs.count - 1].path, NULL);
    consider_debug_file(&search, beside(real ? real : "", name));
    free(real);
    consider_by_id(&search, SYSTEM_DEBUG_FOLDER);
    search_by_id_alone(&search);
    free(search.obstacle);
    if (dwarf_of(&file->supplements)) {
        dwarf_setalt(file->dwarf, dwarf_of(&file->supplements));
    }
    return file->supplements.count
               ? NULL
               : format_string("has a part of its debug information in %s, which is missing or has "
                               "changed: pass --debug-dir with a copy that has build id %s",
                               name, id.text);
}

/* Symbols */

static int compare_symbols(const void *a, const void *b) {
    const sized_symbol *left = a;
    const sized_symbol *right = b;
    /* Of several names for one function, the last is used: the one with the fewest underscores. */
    return left->start != right->start ? ORDER(left->start, right->start)
                                       : ORDER(strspn(right->name, "_"), strspn(left->name, "_"));
}

static bool add_symbols(debug_file *file, Elf *elf, GElf_Word table) {
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(next_section(elf, NULL, table, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        int type = GELF_ST_TYPE(symbol.st_info);
        if (name && (type == STT_FUNC || type == STT_OBJECT) && symbol.st_shndx != SHN_UNDEF &&
            symbol.st_size > 0) {
            APPEND(file->symbols) = (sized_symbol){symbol.st_value, symbol.st_size, name};
        }
    }
    return data != NULL;
}

typedef enum symbol_source { EXPORTS_ONLY, MINI_DEBUG_INFO, WHOLE_TABLE } symbol_source;

static symbol_source read_symbols(debug_file *file) {
    symbol_source source = EXPORTS_ONLY;
    for (size_t i = file->inputs.count; source != WHOLE_TABLE && i-- > 0;) {
        source = add_symbols(file, file->inputs.items[i].elf, SHT_SYMTAB) ? WHOLE_TABLE : source;
    }
    for (size_t i = 0; source == EXPORTS_ONLY && i < file->inputs.count; i++) {
        add_symbols(file, file->inputs.items[i].elf, SHT_DYNSYM); /* which the next leaves out */
        if (add_symbols(file, file->inputs.items[i].mini_debug_info, SHT_SYMTAB)) {
            source = MINI_DEBUG_INFO;
        }
    }
    SORT(file->symbols, compare_symbols);
    return source;
}

const sized_symbol *debug_file_symbol_at(const debug_file *file, uint64_t address) {
    size_t after =
        count_up_to(file->symbols.items, file->symbols.count, sizeof(sized_symbol), address);
    const sized_symbol *symbol = ITEM_OR_NULL(file->symbols, after - 1);
    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

/* The whole */

#define INSTALL_SYMBOLS \
    "install its debug symbols (on Debian, its package's -dbgsym or -dbg), or pass --debug-dir"

static char *lack_of(const file_search *search, const char *path, int own_error,
                     symbol_source symbols) {
    for (size_t i = 0; i < search->found->count; i++) {
        const elf_input *input = &search->found->items[i];
        if (input->dwarf_error) {
            return format_string("has debug information in %s that cannot be read: %s",
                                 basename(input->path), input->dwarf_error);
        }
    }
    if (search->found->count == 0 && after_prefix(path, "/memfd:")) {
        return format_string("was loaded from memory: for source lines, pass --debug-dir with a "
                             "copy that has build id %s",
                             search->id);
    }
    if (search->found->count == 0) {
        bool is_gone = own_error == OF_ANOTHER_BUILD || own_error == ENOENT || own_error == ENOTDIR;
        return format_string(
            "%s (%s): for source lines, pass --debug-dir with a copy that has build id %s",
            is_gone ? "is missing or has changed" : "cannot be read",
            own_error == OF_ANOTHER_BUILD ? "another file has taken its place"
                                          : strerror(own_error),
            search->id);
    }
    if (search->obstacle) {
        return format_string(
            "has no debug information, and %s: pass --debug-dir with a debug file that has "
            "build id %s",
            search->obstacle, search->id);
    }
    const char *link = debug_link(search->found);
    bool is_telling = link && !after_prefix(link, search->id + 2); /* Debian's repeat the id */
    char *missing = is_telling ? format_string("; its debug file %s was not found", link) : NULL;
    char *lack = format_string(
        "%s%s",
        symbols == MINI_DEBUG_INFO
            ? "has only MiniDebugInfo, with names but no lines: " INSTALL_SYMBOLS
        : symbols == EXPORTS_ONLY || link
            ? "is stripped: " INSTALL_SYMBOLS
            : "has no debug information, so it has no lines, inlined functions count as their "
              "callers, and sites may be merged: compile it with -g, or pass --debug-dir",
        missing ? missing : "");
    free(missing);
    return lack;
}

static bool is_build_id(const char *text) {
    size_t length = strspn(text, "0123456789abcdef");
    return length >= 4 && length <= 2 * (size_t)BUILD_ID_MAX && !text[length];
}

void debug_file_open(debug_file *file, const tenure_module *module, debug_sources *sources) {
    *file = (debug_file){0};
    if (!is_build_id(module->build_id)) {
        file->lack = copy_string("has no build id, so no file can be trusted for its source lines: "
                                 "link it with -Wl,--build-id");
        return;
    }
    file_search search = {.id = module->build_id, .found = &file->inputs, .sources = sources};
    int own_error = search_for_module(&search, module);
    symbol_source symbols = read_symbols(file);
    file->dwarf = dwarf_of(&file->inputs);
    file->lack = file->dwarf ? join_supplement(file, sources)
                             : lack_of(&search, module->path, own_error, symbols);
    file->dwarf = file->lack ? NULL : file->dwarf;
    if (file->lack && search.server_failure) {
        char *first = file->lack;
        file->lack = format_string("%s (debuginfod: %s)", first, search.server_failure);
        free(first);
    }
    free(search.obstacle);
}

static void close_all(elf_inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        elf_input_close(&inputs->items[i]);
    }
    free(inputs->items);
}

void debug_file_close(debug_file *file) {
    close_all(&file->inputs);
    close_all(&file->supplements);
    free(file->symbols.items);
    free(file->lack);
}
