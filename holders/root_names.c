#include "holders/root_names.h"

#include "base/hash.h"
#include "platform/module_file.h"

static void add_variable(void *context, const Elf64_Sym *symbol) {
    named_module *module = context;
    SCRATCH_APPEND(module->variables) =
        (variable){symbol->st_value, symbol->st_size, symbol->st_name};
}

static named_module open_module(tenure_search *search, const code_object *object) {
    char path[OS_PATH_MAX];
    module_origin origin = module_origin_of(object);
    module_file_path(&origin, object->loader_name, path);
    named_module module = {.path = search_text(search, path),
                           .build_id = search_text(search, build_id_as_text(object->build).text)};
    if (module_file_open(&module.file, &origin, path, object->build)) {
        elf_list_symbols(&module.file, STT_OBJECT, add_variable, &module);
        SCRATCH_SORT(module.variables, starts_before);
    }
    return module;
}

static const named_module *module_for(root_namer *namer, const code_object *object) {
    if (!number_map_get(&namer->modules_by_start, object->start)) {
        SCRATCH_APPEND(namer->modules) = open_module(namer->search, object);
        number_map_set(&namer->modules_by_start, object->start, (uint32_t)namer->modules.count);
    }
    return &namer->modules.items[number_map_get(&namer->modules_by_start, object->start) - 1];
}

static const variable *variable_in(const named_module *module, uintptr_t address) {
    size_t count = SCRATCH_COUNT_UP_TO(module->variables, address);
    const variable *nearest = count ? &module->variables.items[count - 1] : NULL;
    return nearest && address - nearest->start < nearest->size ? nearest : NULL;
}

address_range variable_at(root_namer *namer, uintptr_t word) {
    code_object object;
    if (!range_contains(namer->last_variable, word) && code_object_find(word, &object)) {
        const variable *found = variable_in(module_for(namer, &object), word - object.bias);
        uintptr_t start = found ? object.bias + found->start : object.start;
        namer->last_variable = (address_range){start, start + (found ? found->size : 0)};
    }
    return namer->last_variable;
}

static size_t variable_size(root_namer *namer, uintptr_t word) {
    address_range range = word ? variable_at(namer, word) : (address_range){0};
    return range.end - range.start;
}

/* All words of one variable are one root. */
static void name_global(root_namer *namer, uintptr_t word, chain_root *named) {
    code_object object;
    if (!code_object_find(word, &object)) {
        return;
    }
    const named_module *module = module_for(namer, &object);
    named->module_path = module->path;
    named->build_id = module->build_id;
    named->address = word - object.bias;
    const variable *found = variable_in(module, named->address);
    if (found) {
        char name[1024];
        elf_read_name(&module->file, found->name_offset, name, sizeof name);
        named->name = search_text(namer->search, name);
        named->address = found->start;
    }
}

uint32_t name_root(root_namer *namer, found_root *root) {
    if (root->number) {
        return root->number;
    }
    chain_root named = {.kind = root->kind, .name = root->name};
    if (root->kind == ROOT_GLOBAL) {
        /* Of two globals, the smaller is named: a slot of a large array is more often stale. */
        size_t other_size = variable_size(namer, root->other_global);
        bool is_other = other_size > 0 && other_size < variable_size(namer, root->address);
        name_global(namer, is_other ? root->other_global : root->address, &named);
    }
    uint64_t parts[] = {named.kind, named.name, named.module_path, named.address};
    uint64_t key = XXH3_64bits(parts, sizeof parts) | 1;
    root->number = number_map_get(&namer->numbers, key);
    if (!root->number) {
        search_answer *answer = namer->search->host->answer;
        root->number = ++answer->root_count;
        answer->roots[root->number] = named;
        number_map_set(&namer->numbers, key, root->number);
    }
    return root->number;
}

uint32_t name_alias(root_namer *namer, const found_root *root) {
    size_t size = variable_size(namer, root->other_global);
    if (size == 0 || size != variable_size(namer, root->address) ||
        range_contains(variable_at(namer, root->address), root->other_global)) {
        return 0;
    }
    return name_root(namer, &(found_root){.kind = ROOT_GLOBAL, .address = root->other_global});
}
