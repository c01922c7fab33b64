/* The tables of a pprof profile: its strings, mappings, functions and locations. */
#pragma once

#include "cli/export/numbering.h"
#include "cli/export/profile.pb-c.h"
#include "cli/export/stacks.h"

/* All zero is empty. */
typedef struct pprof_tables {
    numbering strings, mapping_keys, function_keys, location_keys;
    LIST(Pprof__Mapping *) mappings;
    LIST(Pprof__Function *) functions;
    LIST(Pprof__Location *) locations;
    owned_memory owned;
} pprof_tables;

/* A message that lasts as long as the tables. */
#define NEW_MESSAGE(tables, name) new_pprof_message(tables, &pprof__##name##__descriptor)
void *new_pprof_message(pprof_tables *tables, const ProtobufCMessageDescriptor *type);

/* Each adds to its table if need be, and returns the index or id. NULL gives 0. */
int64_t pprof_string(pprof_tables *tables, const char *text);
uint64_t pprof_mapping(pprof_tables *tables, const tenure_module *module);

void set_pprof_stack(pprof_tables *tables, Pprof__Sample *sample, const exported_stack *stack);

/* Once nothing more will be added. */
void set_pprof_tables(const pprof_tables *tables, Pprof__Profile *profile);
void pprof_tables_free(pprof_tables *tables);
