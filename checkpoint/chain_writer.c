#include "checkpoint/chain_writer.h"

#include <stdio.h>
#include <string.h>

#include "writer/keys.h"

static void write_holding(const chain_writer *chains, uint64_t key, chain_family family,
                          uint32_t rival, uint32_t type) {
    if (family.members > 1 || rival || type) {
        chunk_write_event(chains->writer, EVENT_HOLDING,
                          &(holding_record){.time = (uint64_t)chains->search->time_ns,
                                            .object = key,
                                            .family = family.number,
                                            .family_size = family.members,
                                            .other_root = rival ? chains->root_keys + rival : 0,
                                            .type = answer_text(chains->answer, type)});
    }
}

/* The reference and its field have the key of the object that they lead to. */
static uint64_t write_reference(const chain_writer *chains, chain_link link, uint64_t key) {
    if (!link.holder) {
        return 0;
    }
    char offset[sizeof "+0xffffffff"];
    snprintf(offset, sizeof offset, "+0x%x", link.field - 1);
    if (link.field) {
        const char *name = link.field & NAMED_FIELD
                               ? answer_text(chains->answer, link.field & ~NAMED_FIELD)
                               : offset;
        chunk_write_constant(chains->writer, TYPE_OLD_OBJECT_FIELD, key, &(text_record){name});
    }
    chunk_write_constant(chains->writer, TYPE_REFERENCE, key,
                         &(reference_record){.field = link.field ? key : 0,
                                             .holder = chains->holder_keys + link.holder,
                                             .skipped = link.skipped});
    return key;
}

/* After those that hold it. */
static void write_holder(const chain_writer *chains, uint32_t number) {
    chain_holder *holder = &chains->answer->holders[number];
    uint64_t key = chains->holder_keys + number;
    if (!number || holder->is_written) {
        return;
    }
    holder->is_written = true;
    write_holder(chains, holder->link.holder);
    abridgement_want_stack(chains->plan, holder->stack_id);
    if (holder->type) {
        write_class(chains->writer, holder_type_key(key),
                    answer_text(chains->answer, holder->type));
    }
    object_record object = {.address = holder->address,
                            .type = holder->type ? holder_type_key(key) : heap_key(holder->heap_id),
                            .referrer = write_reference(chains, holder->link, key)};
    chunk_write_constant(chains->writer, TYPE_OLD_OBJECT, key, &object);
    chunk_write_event(chains->writer, EVENT_HOLDER,
                      &(holder_record){.time = (uint64_t)chains->search->time_ns,
                                       .object = key,
                                       .size = holder->size,
                                       .stack = holder->stack_id,
                                       .is_typed = holder->type != 0,
                                       .is_cut = holder->is_cut});
    write_holding(chains, key, holder->family, 0, 0);
}

static void write_root(const chain_writer *chains, uint32_t number) {
    chain_root *root = &chains->answer->roots[number];
    uint64_t key = chains->root_keys + number;
    if (!number || root->is_written) {
        return;
    }
    root->is_written = true;
    const char *path = answer_text(chains->answer, root->module_path);
    const char *name = answer_text(chains->answer, root->name);
    char place[OS_PATH_MAX];
    if (path) {
        snprintf(place, sizeof place, "%s+0x%lx", basename(path), root->address);
        chunk_write_event(chains->writer, EVENT_GLOBAL,
                          &(global_record){.time = (uint64_t)chains->search->time_ns,
                                           .root = key,
                                           .path = path,
                                           .build_id = answer_text(chains->answer, root->build_id),
                                           .address = root->address,
                                           .has_symbol = name != NULL});
    }
    chunk_write_constant(chains->writer, TYPE_ROOT_SYSTEM, key,
                         &(text_record){path ? basename(path) : "native"});
    chunk_write_constant(chains->writer, TYPE_ROOT, key,
                         &(root_record){.name = name || !path ? name : place,
                                        .system = key,
                                        .kind = 1 + root->kind});
}

chain_writer chain_writer_begin(const holder_search *search, abridgement *plan,
                                chunk_writer *writer) {
    chain_writer chains = {search, search ? search->clone.answer : NULL, plan, writer, 0, 0};
    const search_answer *answer = chains.answer;
    if (!answer) {
        return chains;
    }
    chains.holder_keys = view_take_keys(answer->finished_holders) - 1;
    chains.root_keys = view_take_keys(answer->finished_roots) - 1;
    for (uint64_t kind = 0; kind < ROOT_KINDS; kind++) {
        chunk_write_constant(writer, TYPE_ROOT_TYPE, 1 + kind,
                             &(text_record){root_kind_names[kind]});
    }
    /* This may be the second try at the chunk. */
    for (uint32_t number = 1; number <= answer->finished_roots; number++) {
        answer->roots[number].is_written = false;
    }
    for (uint32_t number = 1; number <= answer->finished_holders; number++) {
        answer->holders[number].is_written = false;
    }
    return chains;
}

static bool has_succeeded(const chain_writer *chains, uint16_t heap_id) {
    return chains->answer && chains->answer->outcomes[heap_id].is_done &&
           !chains->answer->outcomes[heap_id].problem &&
           !chains->answer->outcomes[heap_id].is_left_out;
}

sample_reach chain_writer_reach(const chain_writer *chains, const sample *live, size_t slot) {
    if (!has_succeeded(chains, live->details.stack->heap_id) ||
        chains->answer->samples[slot].born_ns != live->details.born_ns) {
        return REACH_NOT_SEARCHED;
    }
    sample_reach reach = chains->answer->samples[slot].reach;
    return reach == REACH_LOST && chains->answer->misses_memory ? REACH_UNSURE : reach;
}

written_chain chain_writer_add_sample(const chain_writer *chains, const sample *live, size_t slot) {
    sample_reach reach = chain_writer_reach(chains, live, slot);
    written_chain written = {.object = live->key, .reach = sample_reach_names[reach]};
    if (reach == REACH_NOT_SEARCHED) {
        return written;
    }
    const sample_chain *chain = &chains->answer->samples[slot];
    write_root(chains, chain->root);
    write_root(chains, chain->rival);
    write_holder(chains, chain->link.holder);
    written.root = chain->root ? chains->root_keys + chain->root : 0;
    if (chain->link.holder) {
        /* Other readers would reuse the object of the chunk before, which has no referrer. */
        written.object = view_take_keys(1);
        written.referrer = write_reference(chains, chain->link, written.object);
    }
    write_holding(chains, written.object, chain->family, chain->rival, chain->type);
    return written;
}

void chain_writer_add_heap(const chain_writer *chains, uint16_t heap_id) {
    if (!chains->search ||
        (chains->search->heap_count > 0 && heap_id >= chains->search->heap_count)) {
        return;
    }
    const search_clone *clone = &chains->search->clone;
    const heap_outcome *outcome = chains->answer ? &chains->answer->outcomes[heap_id] : NULL;
    if (outcome && outcome->is_left_out) {
        return;
    }
    bool is_done = outcome && outcome->is_done;
    chunk_write_event(
        chains->writer, EVENT_SEARCH,
        &(search_record){
            .time = (uint64_t)chains->search->time_ns,
            .heap = heap_key(heap_id),
            .problem = is_done ? answer_text(chains->answer, outcome->problem) : clone->problem,
            .objects = is_done ? outcome->objects : 0,
            .pause = (uint64_t)clone->pause_ns,
            .duration = is_done ? (uint64_t)outcome->duration_ns : 0,
            .misses_memory = chains->answer && chains->answer->misses_memory,
            .is_unasked = chains->search->is_unasked,
            .is_at_end = chains->search->is_at_end,
        });
}
