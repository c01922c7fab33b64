#include "decoder/source_lines.h"

#include <dwarf.h>
#include <limits.h>

enum { MAX_NESTING = 64 };

static void add_ranges(code_ranges *ranges, Dwarf_Die *die) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start > 1 && start < end) { /* the linker moves code that it drops to 0 or 1 */
            APPEND(*ranges) = (code_range){.start = start, .end = end, .die = *die};
        }
    }
}

static int compare_starts(const void *a, const void *b) {
    return ORDER(((const code_range *)a)->start, ((const code_range *)b)->start);
}

static int compare_with_range(const void *address, const void *item) {
    const code_range *range = item;
    return (*(const Dwarf_Addr *)address >= range->end) -
           (*(const Dwarf_Addr *)address < range->start);
}

static code_range *range_at(const code_ranges *ranges, Dwarf_Addr address) {
    return ranges->count ? bsearch(&address, ranges->items, ranges->count, sizeof(code_range),
                                   compare_with_range)
                         : NULL;
}

/* dwarf_addrdie needs .debug_aranges, which clang leaves out. */
static void index_units(source_index *index, Dwarf *dwarf) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        add_ranges(&index->units, &unit);
    }
    SORT(index->units, compare_starts);
    index->is_built = true;
}

/* Functions can be inside namespaces, types and other functions. */
static void index_functions(code_ranges *functions, Dwarf_Die *parent, int depth) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram) {
            add_ranges(functions, &child);
        }
        if (tag != DW_TAG_inlined_subroutine && depth < MAX_NESTING) {
            index_functions(functions, &child, depth + 1);
        }
    }
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Of split DWARF, the module has only a skeleton: the addresses and the lines. */
static void index_unit(code_range *unit) {
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && !split.cu) {
        const char *name = text_of(&unit->die, DW_AT_dwo_name);
        name = name ? name : text_of(&unit->die, DW_AT_GNU_dwo_name);
        unit->missing_part = name ? name : "a .dwo file";
    }
    unit->functions = NEW(code_ranges);
    index_functions(unit->functions, type == DW_UT_skeleton && split.cu ? &split : &unit->die, 0);
    SORT(*unit->functions, compare_starts);
}

static const char *name_of(Dwarf_Die *die) {
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    for (size_t i = 0; !name && i < sizeof attributes / sizeof *attributes; i++) {
        name = text_of(die, attributes[i]);
    }
    return name;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static bool enter_scope_at(Dwarf_Die *scope, Dwarf_Addr address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* A linker that folds identical functions leaves a row for each at the one address. The function's
 * own is the first after its declaration. */
static Dwarf_Line *row_of_function(Dwarf_Die *unit, Dwarf_Die *function, Dwarf_Line *any) {
    const char *path = dwarf_decl_file(function);
    int declared_at = 0;
    Dwarf_Addr wanted = 0;
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (!path || dwarf_decl_line(function, &declared_at) != 0 ||
        dwarf_lineaddr(any, &wanted) != 0 || dwarf_getsrclines(unit, &rows, &count) != 0) {
        return any;
    }
    Dwarf_Line *best = any;
    int least = INT_MAX;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address = 0;
        int number = 0;
        bool is_end = false;
        dwarf_lineaddr(row, &address);
        dwarf_lineno(row, &number);
        dwarf_lineendsequence(row, &is_end);
        const char *source = address == wanted && !is_end ? dwarf_linesrc(row, NULL, NULL) : NULL;
        if (source && strcmp(source, path) == 0 && number >= declared_at && number < least) {
            best = row;
            least = number;
        }
    }
    return best;
}

source_positions source_index_find(source_index *index, Dwarf *dwarf, Dwarf_Addr address,
                                   bool is_shared) {
    source_positions found = {0};
    if (!index->is_built) {
        index_units(index, dwarf);
    }
    code_range *unit = range_at(&index->units, address);
    if (!unit) {
        return found;
    }
    if (!unit->functions) {
        index_unit(unit);
    }
    code_range *function = range_at(unit->functions, address);
    if (!function && unit->missing_part) { /* the line may be that of an inlined function */
        return found;
    }
    source_position position = {.function = function ? name_of(&function->die) : NULL};
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    Dwarf_Die innermost = function ? function->die : unit->die;
    for (Dwarf_Die scope = innermost; function && enter_scope_at(&scope, address);) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            innermost = scope;
            position.path = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
            position.line = (unsigned)number_of(&scope, DW_AT_call_line);
            APPEND(found) = position;
            position = (source_position){.function = name_of(&scope)};
            if (!position.function) {
                return found;
            }
        }
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    line = is_shared && function ? row_of_function(&unit->die, &innermost, line) : line;
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        position.path = dwarf_linesrc(line, NULL, NULL);
        position.line = (unsigned)number;
    }
    APPEND(found) = position;
    return found;
}

const char *source_index_missing_part(const source_index *index, Dwarf_Addr address) {
    const code_range *unit = range_at(&index->units, address);
    return unit ? unit->missing_part : NULL;
}

void source_index_free(source_index *index) {
    for (size_t i = 0; i < index->units.count; i++) {
        code_ranges *functions = index->units.items[i].functions;
        free(functions ? functions->items : NULL);
        free(functions);
    }
    free(index->units.items);
}
