#include "checkpoint/module_roster.h"

#include <string.h>

#include "checkpoint/keys.h"

void module_roster_init(module_roster *roster, arena *memory) {
    roster->loaded = ARENA_ARRAY(memory, listed_module);
    roster->unloaded = ARENA_ARRAY(memory, listed_module);
}

bool module_roster_update(module_roster *roster, sampler *source) {
    roster->loaded.count = 0;
    for (module *noted = source->modules.loaded, *next = NULL; noted; noted = next) {
        /* Each test is a system call. Others only append, so the place in the list holds. */
        if (!sampler_give_way(source)) {
            return false;
        }
        next = noted->hh.next;
        listed_module listed = {.id = noted->id, .noted = noted};
        if (!module_is_loaded(noted) && sorted_set_insert(&roster->unloaded, &listed)) {
            module_registry_remove(&source->modules, noted);
        } else {
            sorted_set_insert(&roster->loaded, &listed);
        }
    }
    return true;
}

const module *module_roster_use(module_roster *roster, uint32_t module_id) {
    listed_module *listed = sorted_set_find(&roster->loaded, module_id);
    listed = listed ? listed : sorted_set_find(&roster->unloaded, module_id);
    if (!listed) {
        return NULL;
    }
    listed->is_needed = true;
    return listed->noted;
}

bool module_roster_is_unloaded(const module_roster *roster, uint32_t module_id) {
    return sorted_set_find(&roster->unloaded, module_id) != NULL;
}

void write_class(chunk_writer *writer, uint64_t key, const char *name) {
    chunk_write_constant(writer, TYPE_SYMBOL, key, &(text_record){name});
    chunk_write_constant(writer, TYPE_CLASS, key,
                         &(class_record){.loader = LOADER_KEY, .name = key});
}

typedef struct module_writing {
    sampler *source;
    chunk_writer *writer;
    uint64_t time;
    bool is_unloaded;
} module_writing;

static void write_module(const module_writing *writing, const module *noted) {
    build_id_text build = build_id_as_text(build_id_of(&noted->identity));
    const char *name = basename(noted->path);
    write_class(writing->writer, module_key(noted->id), name[0] ? name : "unnamed");
    chunk_write_event(writing->writer, EVENT_MODULE,
                      &(module_record){.time = writing->time,
                                       .module = module_key(noted->id),
                                       .path = noted->path,
                                       .build_id = build.text,
                                       .unloaded = writing->is_unloaded,
                                       .is_source = is_source_module(noted->id)});
}

/* A language may make source files without end, and never say that they are gone. */
static bool shed(const module_writing *writing, module *noted) {
    module_registry *registry = &writing->source->modules;
    if (!(writing->is_unloaded || is_source_module(noted->id)) || !sampler_lock(writing->source)) {
        return false;
    }
    bool is_idle = writing->is_unloaded || noted->used_at_ns <= (int64_t)writing->time;
    if (is_idle && !writing->is_unloaded) {
        module_registry_remove(registry, noted);
    }
    if (is_idle) {
        module_registry_free(registry, noted);
    }
    sampler_unlock(writing->source);
    return is_idle;
}

static bool write_or_shed(void *context, void *item) {
    listed_module *listed = item;
    if (!listed->is_needed) {
        return !shed(context, listed->noted);
    }
    write_module(context, listed->noted);
    listed->is_needed = false;
    return true;
}

void module_roster_write(module_roster *roster, sampler *source, chunk_writer *writer,
                         uint64_t time) {
    sorted_set_filter(&roster->loaded, write_or_shed,
                      &(module_writing){source, writer, time, .is_unloaded = false});
    sorted_set_filter(&roster->unloaded, write_or_shed,
                      &(module_writing){source, writer, time, .is_unloaded = true});
}
