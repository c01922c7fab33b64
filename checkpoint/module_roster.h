/* The modules that a chunk can name: those loaded, and those unloaded that a live sample's stack
 * still passes through. */
#pragma once

#include "checkpoint/sorted_set.h"
#include "sampler/sampler.h"
#include "writer/chunk_writer.h"

typedef struct listed_module {
    uint32_t id;
    bool is_needed;
    module *noted;
} listed_module;

typedef struct module_roster {
    sorted_set loaded; /* made anew for each chunk */
    sorted_set unloaded;
} module_roster;

void module_roster_init(module_roster *roster, arena *memory);

/* Takes the modules that were unloaded out of the sampler, so that no new stack can refer to them.
 * Call with the sampler locked, or a module could come back between its test and its removal.
 * It gives way between modules, and is false if the lock is then lost. */
bool module_roster_update(module_roster *roster, sampler *source);

/* Notes that this chunk needs the module. NULL if the roster lacks it. */
const module *module_roster_use(module_roster *roster, uint32_t module_id);

bool module_roster_is_unloaded(const module_roster *roster, uint32_t module_id);

/* Call once every function has used its module. Sheds the unloaded ones that none has. */
void module_roster_write(module_roster *roster, sampler *source, chunk_writer *writer,
                         uint64_t time);

/* A module, a heap or a type, as JFR knows it. */
void write_class(chunk_writer *writer, uint64_t key, const char *name);
