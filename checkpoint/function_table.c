#include "checkpoint/function_table.h"

#include <stdio.h>
#include <string.h>

#include "writer/keys.h"

enum { LONGEST_NAME = 1024, GRANULE = 512, GRANULE_BITS = 1 << 15 };

typedef struct function_place {
    uint32_t module_id;
    uint32_t start; /* in generated code, the id of its point */
} function_place;

typedef struct function {
    function_place place;
    uint32_t address; /* of the first frame seen in it: a symbol must cover this */
    uint32_t frames;
    uint64_t id;
    bool was_looked_up, is_wanted;
    char *name;        /* NULL if it has no symbol */
    code_point *point; /* for generated code, where each call counts as a function */
    UT_hash_handle hh;
} function;

static function_place place_of(const stack_frame *frame) {
    const code_point *point = point_of_frame(frame);
    return (function_place){frame->module_id, point ? point->id : frame->function_start};
}

static function *find(const function_table *table, const stack_frame *frame) {
    function_place place = place_of(frame);
    function *found = NULL;
    HASH_FIND(hh, table->functions, &place, sizeof place, found);
    return found;
}

static function *add(function_table *table, const stack_frame *frame) {
    arena *memory = table->memory;
    function *added = arena_allocate(memory, sizeof *added);
    if (!added) {
        return NULL;
    }
    added->place = place_of(frame);
    added->point = point_of_frame(frame);
    added->address = frame->address;
    added->id = ++table->last_id;
    HASH_ADD(hh, table->functions, place, sizeof added->place, added);
    if (!HASH_WAS_ADDED(added)) {
        arena_free(memory, added, sizeof *added);
        return NULL;
    }
    return added;
}

bool function_table_retain(function_table *table, const stack_frame *frame, uint64_t *function_id) {
    *function_id = UNKNOWN_FUNCTION_ID;
    if (frame->module_id == UNKNOWN_MODULE_ID && !point_of_frame(frame)) {
        return true;
    }
    function *retained = find(table, frame);
    retained = retained ? retained : add(table, frame);
    if (retained) {
        retained->frames++;
        *function_id = retained->id;
    }
    return retained != NULL;
}

void function_table_release(function_table *table, const stack_frame *frame) {
    arena *memory = table->memory;
    function *released = find(table, frame);
    if (released && --released->frames == 0) {
        HASH_DEL(table->functions, released);
        arena_free_string(memory, released->name);
        arena_free(memory, released, sizeof *released);
    }
}

/* Naming. The new functions are sorted, so that one pass over a module's symbols serves them all,
 * and no index of the symbols has to be kept. */

typedef struct unnamed_function {
    uintptr_t address;
    uint32_t module_id;
    function *function;
} unnamed_function;

typedef struct naming {
    arena *memory;
    elf_file file;
    const unnamed_function *first, *end;
    uint8_t granules[GRANULE_BITS / 8]; /* that may hold one of them; most symbols fail this */
} naming;

static bool may_cover_any(const naming *search, const Elf64_Sym *symbol) {
    uintptr_t first = symbol->st_value / GRANULE;
    for (size_t i = 0; i <= symbol->st_size / GRANULE + 1 && i < GRANULE_BITS; i++) {
        size_t bit = (first + i) % GRANULE_BITS;
        if (search->granules[bit / 8] >> bit % 8 & 1) {
            return true;
        }
    }
    return false;
}

static bool is_before(const void *a, const void *b) {
    const unnamed_function *left = a;
    const unnamed_function *right = b;
    return left->module_id != right->module_id ? left->module_id < right->module_id
                                               : left->address < right->address;
}

/* Of several names for one function, the public one has the fewest leading underscores. */
static void offer_name(const naming *search, function *named, const Elf64_Sym *symbol) {
    char name[LONGEST_NAME];
    elf_read_name(&search->file, symbol->st_name, name, sizeof name);
    if (name[0] && (!named->name || strspn(name, "_") < strspn(named->name, "_"))) {
        arena_free_string(search->memory, named->name);
        named->name = arena_copy_string(search->memory, name);
    }
}

static void offer_symbol(void *context, const Elf64_Sym *symbol) {
    const naming *search = context;
    if (!symbol->st_value || !may_cover_any(search, symbol)) {
        return;
    }
    size_t count = (size_t)(search->end - search->first);
    const unnamed_function *low =
        search->first + count_up_to(search->first, count, sizeof *low, symbol->st_value - 1);
    for (; low < search->end && low->address - symbol->st_value < symbol->st_size; low++) {
        offer_name(search, low->function, symbol);
    }
}

static void name_from_module(naming *search, const module *owner) {
    for (const unnamed_function *each = search->first; each < search->end; each++) {
        size_t bit = each->address / GRANULE % GRANULE_BITS;
        search->granules[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    if (module_file_open(&search->file, &owner->identity.origin, owner->path,
                         build_id_of(&owner->identity))) {
        elf_list_symbols(&search->file, STT_FUNC, offer_symbol, search);
        elf_close(&search->file);
    }
}

static void name_new_functions(function_table *table, sample_view *view) {
    arena_array unnamed = ARENA_ARRAY(table->memory, unnamed_function);
    for (function *each = table->functions; each; each = each->hh.next) {
        if (!each->was_looked_up && is_source_module(each->place.module_id)) {
            each->name = view_copy_name(view, each->place.start, table->memory);
            each->was_looked_up = !view->has_failed;
        } else if (!each->was_looked_up && !each->point) {
            each->was_looked_up = arena_array_append(
                &unnamed, &(unnamed_function){each->address, each->place.module_id, each});
        }
    }
    arena_array_sort(&unnamed, is_before);
    const unnamed_function *all = unnamed.items;
    for (size_t first = 0, end = 0; first < unnamed.count; first = end) {
        while (end < unnamed.count && all[end].module_id == all[first].module_id) {
            end++;
        }
        const listed_module *owner = roster_use(&view->modules, all[first].module_id);
        if (owner) {
            name_from_module(
                &(naming){.memory = table->memory, .first = all + first, .end = all + end},
                owner->noted);
        }
    }
    arena_array_free(&unnamed);
}

/* These are looked up again, since the map may name them later, or show that they have gone. */
static void name_generated_functions(function_table *table) {
    arena_array generated = ARENA_ARRAY(table->memory, generated_function);
    for (function *each = table->functions; each; each = each->hh.next) {
        if (each->point && !(each->was_looked_up && each->point->is_retired)) {
            each->was_looked_up = arena_array_append(
                &generated, &(generated_function){.address = each->point->address,
                                                  .point = each->point,
                                                  .name = &each->name,
                                                  .is_new = !each->was_looked_up});
        }
    }
    generated_names_update(&table->generated, &generated);
    arena_array_free(&generated);
}

/* Writing */

static bool is_unknown(const function *subject) {
    return subject->point && !subject->name;
}

static void write_method(chunk_writer *writer, uint64_t function_id, uint32_t module_id,
                         uint64_t name_id) {
    chunk_write_constant(writer, TYPE_METHOD, function_key(function_id),
                         &(method_record){.module = module_key(module_id),
                                          .name = function_key(name_id),
                                          .descriptor = DESCRIPTOR_KEY});
}

void function_table_want(function_table *table, const stack *written) {
    for (uint32_t i = 0; written->blob && i < written->depth; i++) {
        function *wanted = find(table, &written->frames[i]);
        if (wanted) {
            wanted->is_wanted = true;
        }
    }
}

void function_table_write(function_table *table, bool writes_all, sample_view *view,
                          chunk_writer *writer) {
    name_new_functions(table, view);
    name_generated_functions(table);

    write_class(writer, module_key(UNKNOWN_MODULE_ID), "unknown");
    write_method(writer, UNKNOWN_FUNCTION_ID, UNKNOWN_MODULE_ID, UNKNOWN_FUNCTION_ID);
    for (const function *each = table->functions; each; each = each->hh.next) {
        bool has_module = roster_use(&view->modules, each->place.module_id) != NULL;
        if (writes_all || each->is_wanted) {
            write_method(writer, each->id, has_module ? each->place.module_id : UNKNOWN_MODULE_ID,
                         is_unknown(each) ? UNKNOWN_FUNCTION_ID : each->id);
        }
    }

    chunk_write_constant(writer, TYPE_SYMBOL, DESCRIPTOR_KEY, &(text_record){"()V"});
    chunk_write_constant(writer, TYPE_SYMBOL, function_key(UNKNOWN_FUNCTION_ID),
                         &(text_record){"unknown"});
    for (function *each = table->functions; each; each = each->hh.next) {
        bool is_written = writes_all || each->is_wanted;
        each->is_wanted = false;
        if (!is_written || is_unknown(each)) {
            continue;
        }
        char address[sizeof "0xffffffff"];
        if (!each->name) {
            snprintf(address, sizeof address, "0x%x", each->place.start);
        }
        chunk_write_constant(writer, TYPE_SYMBOL, function_key(each->id),
                             &(text_record){each->name ? each->name : address});
    }
}
