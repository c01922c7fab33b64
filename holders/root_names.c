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

/* All words of one variable are one root. Returns its size, or 0. */
static size_t name_global(root_namer *namer, uintptr_t word, chain_root *named) {
    code_object object;
    if (!code_object_find(word, &object)) {
        return 0;
    }
    const named_module *module = module_for(namer, &object);
    named->module_path = module->path;
    named->build_id = module->build_id;
    named->address = word - object.bias;
    size_t count = SCRATCH_COUNT_UP_TO(module->variables, named->address);
    const variable *nearest = count ? &module->variables.items[count - 1] : NULL;
    if (nearest && named->address - nearest->start < nearest->size) {
        char name[1024];
        elf_read_name(&module->file, nearest->name_offset, name, sizeof name);
        named->name = search_text(namer->search, name);
        named->address = nearest->start;
        return nearest->size;
    }
    return 0;
}

uint32_t name_root(root_namer *namer, found_root *root) {
    if (root->number) {
        return root->number;
    }
    chain_root named = {.kind = root->kind, .name = root->name};
    if (root->kind == ROOT_GLOBAL) {
        /* Of two globals, the smaller is named: a slot of a large array is more often stale. */
        chain_root other = named;
        size_t size = name_global(namer, root->address, &named);
        size_t other_size = name_global(namer, root->other_global, &other);
        named = other_size > 0 && other_size < size ? other : named;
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
