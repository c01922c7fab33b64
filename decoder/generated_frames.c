#include "decoder/generated_frames.h"

#include <string.h>

#include "decoder/generated_name.h"

typedef struct generated_method {
    uint64_t key;
    const char *name; /* as in the perf map; NULL if it has none */
    int64_t named_at; /* the start of the chunk that gave it */
    tenure_frame frame;
    LIST(tenure_frame *) uses;
} generated_method;

static tenure_frame frame_named(dictionary *shared, const char *text) {
    generated_name name = parse_generated_name(text);
    tenure_module module;
    memset(&module, 0, sizeof module); /* its padding is interned too */
    module.path = intern_text(shared, name.file);
    module.name = module.path[0] == '/' ? basename(module.path)
                  : module.path[0]      ? module.path
                                        : "generated code";
    module.build_id = "";
    module.is_source = module.is_generated = true;
    tenure_function function = {.module = intern(shared, &module, sizeof module),
                                .symbol = intern_text(shared, name.function)};
    free(name.function);
    free(name.file);
    return (tenure_frame){intern(shared, &function, sizeof function), name.line};
}

static void take_name(generated_method *known, dictionary *shared, raw_chunk *chunk) {
    method_record method = {0};
    text_record symbol = {0};
    if ((known->name && chunk->start_ticks <= known->named_at) ||
        !raw_chunk_read_constant(chunk, TYPE_METHOD, known->key, &method) ||
        !raw_chunk_read_constant(chunk, TYPE_SYMBOL, method.name, &symbol) || !symbol.text ||
        strcmp(symbol.text, "unknown") == 0) {
        return;
    }
    known->named_at = chunk->start_ticks;
    const char *name = intern_text(shared, symbol.text);
    if (name != known->name) {
        known->name = name;
        known->frame = frame_named(shared, name);
        for (size_t i = 0; i < known->uses.count; i++) {
            *known->uses.items[i] = known->frame;
        }
    }
}

void generated_frames_add(generated_frames *all, dictionary *shared, raw_chunk *chunk,
                          uint64_t method_key, tenure_frame *frame) {
    static const tenure_function nameless;
    generated_method *known = DICTIONARY_FIND(&all->by_key, method_key);
    if (!known) {
        known = DICTIONARY_ADD(&all->by_key, method_key, generated_method);
        *known = (generated_method){.key = method_key, .frame = {&nameless, 0}};
        APPEND(all->methods) = known;
        take_name(known, shared, chunk);
    }
    *frame = known->frame;
    APPEND(known->uses) = frame;
}

void generated_frames_rename(generated_frames *all, dictionary *shared, raw_chunk *chunk) {
    for (size_t i = 0; i < all->methods.count; i++) {
        take_name(all->methods.items[i], shared, chunk);
    }
}

void generated_frames_free(generated_frames *all) {
    for (size_t i = 0; i < all->methods.count; i++) {
        free(all->methods.items[i]->uses.items);
    }
    free(all->methods.items);
    dictionary_free(&all->by_key);
}
