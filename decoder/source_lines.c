#include "decoder/source_lines.h"

#include <dwarf.h>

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

static code_range *function_at(code_range *unit, Dwarf_Addr address) {
    if (!unit->functions) {
        unit->functions = NEW(code_ranges);
        index_functions(unit->functions, &unit->die, 0);
        SORT(*unit->functions, compare_starts);
    }
    return range_at(unit->functions, address);
}

static const char *name_of(Dwarf_Die *die) {
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    for (size_t i = 0; !name && i < sizeof attributes / sizeof *attributes; i++) {
        Dwarf_Attribute attribute;
        name = dwarf_formstring(dwarf_attr_integrate(die, attributes[i], &attribute));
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

source_positions source_index_find(source_index *index, Dwarf *dwarf, Dwarf_Addr address) {
    source_positions found = {0};
    if (!index->is_built) {
        index_units(index, dwarf);
    }
    code_range *unit = range_at(&index->units, address);
    if (!unit) {
        return found;
    }
    code_range *function = function_at(unit, address);
    source_position position = {.function = function ? name_of(&function->die) : NULL};
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    for (Dwarf_Die scope = function ? function->die : unit->die;
         function && enter_scope_at(&scope, address);) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            position.path = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
            position.line = (unsigned)number_of(&scope, DW_AT_call_line);
            APPEND(found) = position;
            position = (source_position){.function = name_of(&scope)};
        }
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        position.path = dwarf_linesrc(line, NULL, NULL);
        position.line = (unsigned)number;
    }
    APPEND(found) = position;
    return found;
}

void source_index_free(source_index *index) {
    for (size_t i = 0; i < index->units.count; i++) {
        code_ranges *functions = index->units.items[i].functions;
        free(functions ? functions->items : NULL);
        free(functions);
    }
    free(index->units.items);
}
